"""Where a stream's chunks end changes nothing, and a replay is its recording."""

import io
import json
from http.client import HTTPResponse
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st
from support.live import KEY, SSE, Play, gateway, post, provider, recorded
from support.properties import TEXTS, chunkings, seeded
from support.protocols import answer, request

from arena_gateway.conversation import Call, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.redaction import Masker
from arena_worker.frameworks.vanilla import chat, messages, responses
from arena_worker.frameworks.vanilla.wire import events

VANILLA = {"chat": chat, "responses": responses, "messages": messages}
CALLS = st.builds(
    Call, st.just("stock"), TEXTS.map(lambda text: json.dumps({"sku": text}, ensure_ascii=False))
)
REPLIES = st.builds(Reply, TEXTS, st.lists(CALLS, max_size=2))


@st.composite
def streams(draw, line_ends=(b"\n", b"\r\n", b"\r")):
    """A protocol, the mock's exchange, and its stream in another framing that the standard allows."""
    protocol = draw(st.sampled_from(list(PROTOCOLS)))
    exchange = answer(protocol, request(protocol, stream=True), draw(REPLIES))
    aside = draw(st.sampled_from([b"", b": keep-alive\n\n", b"id: 1\nretry: 5\n", f": {KEY}\n".encode()]))
    stream = b"".join(aside + event for event in exchange.chunks())
    if draw(st.booleans()):
        stream = stream.replace(b"\ndata: ", b"\ndata:").replace(b',"index":', b',\ndata: "index":')
    return protocol, exchange, stream.replace(b"\n", draw(st.sampled_from(line_ends)))


SECRETS = [
    "sk-0123456789",
    "sk-0123456789-more",
    "789-more-789",
    "1a1a1a1a1a1a",
]  # they hold and overlap each other


@seeded
@given(st.lists(st.sampled_from([*SECRETS, "sk-0123", "-more", "-789", "1a", " "]), max_size=8), st.data())
def test_the_masker_hides_each_secret_wherever_chunks_end(parts, data):
    text, masker = "".join([*parts, "\n"]), Masker(SECRETS)
    starts = [(at, secret) for secret in SECRETS for at in range(len(text)) if text.startswith(secret, at)]
    hidden = {at + offset for at, secret in starts for offset in range(len(secret))}
    expected = "".join("*" if at in hidden else letter for at, letter in enumerate(text)).encode()
    assert b"".join(map(masker.feed, data.draw(chunkings(text.encode())))) == expected
    assert masker.mask(text.encode()) == expected


def test_a_relayed_stream_reads_the_same_wherever_chunks_end(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    plays, expected = [], []

    @settings(seeded, max_examples=40)
    @given(streams(), st.data())
    def relay(drawn, data):
        protocol, exchange, stream = drawn
        stream = data.draw(st.sampled_from([b"", b"\xef\xbb\xbf"])) + stream
        plays.append(Play(data.draw(chunkings(stream)), headers=SSE))
        assert post(url, protocol).body == stream.replace(KEY.encode(), b"*" * len(KEY))
        expected.append(("turn", exchange.reply, exchange.reply_id))

    with provider(lambda _: plays[-1]) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        relay()
    assert [(each.kind, each.reply, each.reply_id) for each in recorded(tmp_path)] == expected


@settings(seeded, max_examples=60)
@given(streams(line_ends=(b"\n", b"\r\n")), st.data())
def test_the_baseline_reads_a_stream_the_same_wherever_chunks_end(drawn, data):
    protocol, exchange, stream = drawn
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(each), each) for each in [*data.draw(chunkings(stream)), b""])
    wire = io.BytesIO(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n" + chunks)
    response = HTTPResponse(SimpleNamespace(makefile=lambda _: io.BufferedReader(wire)))
    response.begin()
    whole = VANILLA[protocol].assemble(events(response))
    assert whole == VANILLA[protocol].assemble(events(io.BytesIO(exchange.response)))
    assert PROTOCOLS[protocol].read_reply(json.dumps(whole).encode()).reply.text == exchange.reply.text


KEPT = {"retry-after": "1.5", "x-ratelimit-remaining-tokens": "9", "x-request-id": "req_1"}


@st.composite
def plays(draw):
    headers = {name: KEPT[name] for name in draw(st.sets(st.sampled_from(list(KEPT))))}
    headers["content-type"] = draw(st.sampled_from(["text/event-stream", "application/json", "text/html"]))
    status = draw(st.sampled_from([200, 200, 400, 429, 500, 529]))
    body = draw(st.binary(max_size=60) | streams().map(lambda drawn: drawn[2][:400]))
    if draw(st.booleans()):
        return Play(body, status, headers)
    return Play(draw(chunkings(body)), status, headers, cut=draw(st.booleans()))


def as_seen(reply):
    headers = {name: reply.headers.get(name) for name in ("content-type", *KEPT)}
    return reply.status, headers, reply.body, reply.chunks, reply.complete


def test_a_replay_is_its_recording(tmp_path):
    unplayed, sent, seen = [], [], []

    @settings(seeded, max_examples=80)
    @given(st.sampled_from(list(PROTOCOLS)), st.integers(0, 3), plays())
    def record(protocol, question, play):  # with few questions, most requests are sent several times
        unplayed.append(play)
        sent.append((protocol, request(protocol, [{"role": "user", "content": str(question)}])))
        seen.append(as_seen(post(url, *sent[-1])))
        status, headers, body, _, complete = seen[-1]
        assert body == (play.body if isinstance(play.body, bytes) else b"".join(play.body))
        assert (status, complete) == (play.status, not play.cut) and play.headers.items() <= headers.items()

    with provider(lambda _: unplayed.pop()) as p, gateway(tmp_path / "a", "live", upstream=p.url) as url:
        record()
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        assert [as_seen(post(url, *each)) for each in sent] == seen
    first, again = (
        [(each.kind, each.response, each.chunk_sizes, each.ending, each.usage) for each in recorded(folder)]
        for folder in (tmp_path / "a", tmp_path / "b")
    )
    assert again == first
