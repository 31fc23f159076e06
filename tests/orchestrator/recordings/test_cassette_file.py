"""The file: what it holds, how it diffs, and what a mistake in it is told."""

import difflib
import json
import random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support import ROOT
from support.protocols import REPLIES, answer, calls, request, results, tool

from arena.errors import InputError
from arena.recordings import cassette_reader, cassette_writer
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.reading import load

POLICY = "Answer from the tools. 🙂 \nNever guess a price.\nBe brief."
PROTOCOL_NAMES = list(PROTOCOLS)


def chat(protocol="chat", turns=3, policy=POLICY, opening="How many A1 are left?", stream=False):
    fields = {"tools": [tool(protocol)], "stream": stream}
    fields |= {"chat": {}, "responses": {"instructions": policy}, "messages": {"system": policy}}[protocol]
    history = [{"role": "system", "content": policy}] * (protocol == "chat")
    history, exchanges = [*history, {"role": "user", "content": opening}], []
    for turn in range(turns):
        reply = REPLIES["call"] if turn < turns - 1 else Reply("There are 17.")
        exchange = answer(protocol, request(protocol, history, **fields), reply)
        exchanges.append(replace(exchange, path=f"/v1{PROTOCOLS[protocol].PATH}"))
        call = exchange.reply.calls[0].id if reply.calls else None
        history += [*calls(protocol, call), *results(protocol, call)]
    return exchanges


def reopened(tmp_path, exchanges):
    cassette_writer.write(tmp_path / "c.yaml", exchanges)
    return cassette_reader.read(tmp_path / "c.yaml")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("protocol", PROTOCOL_NAMES)
def test_a_conversation_comes_back_as_it_went_in(tmp_path, protocol, stream):
    exchanges = chat(protocol, stream=stream)
    for before, after in zip(exchanges, reopened(tmp_path, exchanges), strict=True):
        assert json.loads(after.request) == json.loads(before.request)
        assert (after.protocol, after.status) == (protocol, 200)
        assert after.response == before.response if stream else load(after.response) == load(before.response)
        assert after.chunk_sizes == before.chunk_sizes


TEXTS = st.text(st.sampled_from(" \n\t#:-'\"|>&*!%@`{[,~0e1.xno\r\x85\u2028\ufeffé🙂\x00"), max_size=12)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(VALUES)
def test_any_json_survives(tmp_path_factory, value):
    body = json.dumps({"value": value}).encode()
    exchange = Exchange(
        protocol="openai", kind="turn", path="/v1/files", request=body, status=200, response=body
    )
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(cassette_writer.text_of([exchange]), "utf-8", newline="")
    [after] = cassette_reader.read(path)
    assert repr(json.loads(after.request)) == repr(json.loads(after.response)) == repr({"value": value})


@pytest.mark.parametrize("protocol", PROTOCOL_NAMES)
def test_it_grows_with_the_conversation_and_not_with_its_square(protocol):
    short, long = (cassette_writer.text_of(chat(protocol, turns)) for turns in (5, 50))
    assert len(long) < 11 * len(short)
    assert long.count("Never guess a price.") == 1
    assert long.count("Units in stock.") == 1 + (protocol == "responses")  # whose replies have their own form
    assert len(yaml.safe_load(long)["conversations"]) == 1  # any reader of YAML takes it


def test_the_order_of_concurrent_conversations_does_not_show():
    chats = [chat(opening=f"How many {sku} are left?") for sku in "ABC"]
    texts = set()
    for seed in range(6):
        waiting = [iter(each) for each in chats]
        texts.add(cassette_writer.text_of(map(next, random.Random(seed).sample(waiting * 3, 9))))
    assert len(texts) == 1


@pytest.mark.parametrize(("first_byte", "order"), [(0.5, ["Two.", "One."]), (1.5, ["One.", "Two."])])
def test_answers_to_one_question_keep_their_order_unless_it_was_asked_at_once(tmp_path, first_byte, order):
    asked = [answer("chat", request("chat"), Reply(text)) for text in ("Two.", "One.")]
    timed = [
        replace(each, path="/v1/chat/completions", started=second, first_byte=first_byte, response=body)
        for second, each in enumerate(asked)
        for body in [json.dumps(load(each.response) | {"id": "same", "created": 0}).encode()]
    ]
    assert [cassette_reader.metered(each).reply.text for each in reopened(tmp_path, timed)] == order


def test_one_edited_line_of_a_prompt_is_one_line_of_the_diff():
    before = [*chat(), *chat(opening="And of B2?")]
    after = [replace(each, request=each.request.replace(b"Be brief.", b"Be kind.")) for each in before]
    diff = difflib.ndiff(*(cassette_writer.text_of(each).splitlines() for each in (before, after)))
    assert [line[0] + line[1:].strip() for line in diff if line[0] in "+-"] == ["-Be brief.", "+Be kind."]


def test_it_holds_no_clock_and_no_account():
    [exchange] = chat(turns=1)
    refusal = b'{"error":{"message":"Rate limit reached in organization org-AbCdEfGhIjKlMnOpQrStUvWx"}}'
    headers = {"content-type": "application/json", "retry-after": "2", "x-ratelimit-reset-tokens": "6m0s"}
    limited = replace(exchange, status=429, response=refusal, response_headers=headers, started=1234.5678)
    text = cassette_writer.text_of([limited])
    assert "retry-after: '2'" in text
    assert not any(part in text for part in ("AbCdEf", "6m0s", "1234.5"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("reply:", "replay:", "unknown field `replay`"),
        ("route: POST /v1/chat/completions", "route: chat", "a method and a path"),
        ("route: POST /v1/chat/completions", "route: POST /nowhere", "no such route"),
        ("format: 1", "format: one", "begins with `format: 1`"),
        ("model: gpt-4.1-mini", "model: *nothing", "no anchor &nothing"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(tmp_path, old, new, cause):
    text = cassette_writer.text_of(chat())
    (tmp_path / "c.yaml").write_text(text.replace(old, new, 1), "utf-8")
    with pytest.raises(InputError) as raised:
        cassette_reader.read(tmp_path / "c.yaml")
    assert f"c.yaml:{text.partition(old)[0].count(chr(10)) + 1}:" in str(raised.value)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "told"),
    [("format: 2\nconversations: []", "Upgrade it"), ("interactions: []", "arena import cassette")],
)
def test_another_format_is_named(tmp_path, text, told):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=told):
        cassette_reader.read(tmp_path / "c.yaml")


def test_a_windows_checkout_reads_the_same(tmp_path):
    clean = reopened(tmp_path, chat(stream=True))
    path = tmp_path / "c.yaml"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert cassette_reader.read(path) == clean


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    good = reopened(tmp_path, chat())
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space"):
        cassette_writer.write(tmp_path / "c.yaml", chat(turns=1))
    assert [cassette_reader.read(each) for each in tmp_path.iterdir()] == [good]


def test_the_manuals_example_is_a_cassette(tmp_path):
    manual = (ROOT / "docs" / "cassettes.md").read_text("utf-8")
    (tmp_path / "c.yaml").write_text(manual.partition("```yaml\n")[2].partition("```")[0], "utf-8")
    first, second = cassette_reader.read(tmp_path / "c.yaml")
    assert (first.status, second.status) == (200, 429)
    said = [each["content"] for each in load(second.request)["messages"]]
    assert said == ["Where is my order?", "Which order is it?", "B-17"]
