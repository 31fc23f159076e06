"""Recording and replaying a cassette."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import urllib.error
import urllib.request

import anthropic
import mcp
import openai
import pytest
from support import ROOT, arena, wait_for, write
from support.cassettes import playing
from support.live import Play, bytes_under, completion, post, provider, says
from support.protocols import encode, real_traffic, request

from arena.own_agent.in_process import in_background
from arena.providers.addresses import OwnUpstreams
from arena_gateway.server.app import Gateway
from arena_gateway.server.session import Session
from arena_gateway.sources.mock import MockSource

KEYS = {"OPENAI_API_KEY": "sk-canary-0123456789abcdef", "ANTHROPIC_API_KEY": "sk-ant-canary-fedcba9876543210"}
# Each argument is a question. It swallows every error, as agents do.
CLIENT = """
    import contextlib, json, os, signal, sys, time, urllib.request

    for text in sys.argv[1:]:
        if text == "crash":
            sys.exit(3)
        if text == "interrupt":
            signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
            os.kill(os.getppid(), signal.SIGINT)
            time.sleep(60)
        body = {"model": "gpt-4.1-mini", "max_tokens": 9, "messages": [{"role": "user", "content": text}]}
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        headers = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
        if text.startswith("Claude"):
            url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
            headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01"}
        with contextlib.suppress(OSError):
            urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)).read()
    """


@pytest.fixture
def wrap(tmp_path):
    def run(*questions, options=(), expect=0, **variables):
        program = [sys.executable, write(tmp_path / "client.py", CLIENT), *questions]
        variables |= {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        arguments = ["wrap", "--cassette=c.yaml", *options, "--", *program]
        return arena(*arguments, expect=expect, env=variables, cwd=tmp_path, stdin=subprocess.DEVNULL).stderr

    return run


def asking(text):
    return request("chat", [{"role": "user", "content": text}])


def test_each_provider_gets_its_own_requests_and_key_and_a_replay_reaches_none(tmp_path, wrap):
    with provider(says("Hi.")) as first, provider(says("Hello.")) as second:
        own = KEYS | {"OPENAI_BASE_URL": first.url, "ANTHROPIC_BASE_URL": second.url.removesuffix("/v1")}
        assert "To record it:" in wrap("GPT?", expect=2, **own)
        wrap("GPT?", "Claude?", options=["--record=missing"], **own)
        wrap("Claude?", "GPT?", **own)
        missed = wrap("GPT, again?", "Claude?", expect=1, **own)
    assert [seen.headers["authorization"] for seen in first.seen] == [f"Bearer {KEYS['OPENAI_API_KEY']}"]
    assert [(seen.path, seen.headers["x-api-key"]) for seen in second.seen] == [
        ("/v1/messages", KEYS["ANTHROPIC_API_KEY"])
    ]
    assert b"canary" not in bytes_under(tmp_path)
    assert all(
        part in missed for part in ("miss in c.yaml", '"GPT, again?"', "--cassette c.yaml --record missing")
    )


def test_with_no_variable_a_request_would_go_to_its_providers_home(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {})
    found = {name: OwnUpstreams().find(name) for name in ("openai", "anthropic", "azure")}
    assert "nowhere to go" in found.pop("azure")
    assert [each.url for each in found.values()] == [
        "https://api.openai.com/v1",
        "https://api.anthropic.com/v1",
    ]


@pytest.mark.parametrize(
    ("ending", "status", "options", "expect"),
    [
        ("crash", 200, [], 3),
        ("interrupt", 200, [], 1),
        ("More?", 401, [], 1),
        ("More?", 200, ["--max-requests=1"], 1),
    ],
)
def test_a_failed_or_interrupted_recording_leaves_the_good_one(
    tmp_path, wrap, ending, status, options, expect
):
    with provider(completion()) as p, playing(tmp_path / "c.yaml", "all", upstream=p.url) as url:
        post(url)
    good = (tmp_path / "c.yaml").read_bytes()
    with provider(completion() if status == 200 else Play(b'{"error":{"message":"No."}}', status)) as p:
        wrap("New?", ending, options=["--record=all", f"--upstream={p.url}", *options], expect=expect)
    assert p.seen and (tmp_path / "c.yaml").read_bytes() == good


def test_only_what_is_missing_is_asked_and_what_is_unused_is_dropped(tmp_path):
    path = tmp_path / "c.yaml"
    with provider(says("Yes.")) as p:
        for questions in (["Kept?", "Dropped?"], ["Added?", "Kept?"]):
            with playing(path, "missing", upstream=p.url) as url:
                assert [post(url, body=asking(each)).status for each in questions] == [200, 200]
    assert [json.loads(each.body)["messages"][0]["content"] for each in p.seen] == [
        "Kept?",
        "Dropped?",
        "Added?",
    ]
    assert [each in path.read_text() for each in ("Kept?", "Added?", "Dropped?")] == [True, True, False]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("2026-01-31", "2027-02-01"),
        ("Monday, 9:05 AM", "Friday, 11:40 PM"),
        ("0b6f3c1e-2a4d-4f6b-8c1d-9e7f5a3b2c10", "7d1a9e44-0c3b-4e2f-a5d6-1b8c7f9e0a22"),
    ],
)
def test_a_miss_proposes_a_pattern_that_works(tmp_path, then, now):
    with provider(completion()) as p, playing(tmp_path / "c.yaml", "all", upstream=p.url) as url:
        post(url, body=asking(f"Pay 12 on {then}."))
    with playing(tmp_path / "c.yaml") as url:
        pattern = post(url, body=asking(f"Pay 12 on {now}.")).error.partition("this would match: ")[2]
        assert "would match" not in post(url, body=asking(f"Pay 13 on {now}.")).error
    with playing(tmp_path / "c.yaml", volatile=[pattern]) as url:
        assert [post(url, body=asking(f"Pay {amount} on {now}.")).status for amount in (13, 12)] == [400, 200]


@pytest.mark.parametrize("is_a_terminal", [True, False])
def test_a_terminal_gets_a_line_for_each_exchange(tmp_path, capsys, monkeypatch, is_a_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_a_terminal)
    with (
        provider(completion("\x1b[2JHello.")) as p,
        playing(tmp_path / "c.yaml", "all", upstream=p.url) as url,
    ):
        post(url)
    said = capsys.readouterr().err
    parts = ("1 chat gpt-4.1-mini  200", "1,000 + 100 tokens  $0.000560", "Hello.")
    assert [part in said for part in parts] == [is_a_terminal] * 3 and "\x1b" not in said


def every_route(url):
    root, question = url.removesuffix("/v1"), [{"role": "user", "content": "How many A1 are left?"}]
    client = openai.OpenAI(base_url=url, api_key="dummy")
    azure = openai.AzureOpenAI(azure_endpoint=root, api_key="dummy", api_version="2024-10-21")
    claude = anthropic.Anthropic(base_url=root, api_key="dummy")
    embed = {"model": "text-embedding-3-small", "input": ["one", "two", "one"], "dimensions": 8}
    return {
        "packed": [each.embedding for each in client.embeddings.create(**embed).data],
        "plain": [each.embedding for each in client.embeddings.create(**embed, encoding_format="float").data],
        "on azure": [each.embedding for each in azure.embeddings.create(**embed).data],
        "chat on azure": azure.chat.completions.create(model="mine", messages=question)
        .choices[0]
        .message.content,
        "models": [each.id for each in client.models.list()],
        "claude's models": [each.id for each in claude.models.list()],
        "count": client.responses.input_tokens.count(model="gpt-4.1-mini", input=question).input_tokens,
        "claude's count": claude.messages.count_tokens(
            model="claude-sonnet-4-5", messages=question
        ).input_tokens,
    }


def test_the_other_routes_are_mocked_recorded_and_replayed(tmp_path):
    with in_background(Gateway(default_session=Session(MockSource()))) as mock:
        mocked = every_route(f"{mock}/v1")
        with playing(tmp_path / "c.yaml", "all", upstream=f"{mock}/v1") as url:
            recorded = every_route(url)
    with playing(tmp_path / "c.yaml") as url:
        assert every_route(url) == recorded == mocked
    one, two, again = mocked["packed"]
    assert mocked["packed"] == mocked["plain"] == mocked["on azure"] and one == again != two
    assert (len(one), sum(each * each for each in one)) == (8, pytest.approx(1))
    assert all(mocked.values()) and all("claude" in each for each in mocked["claude's models"])
    rows = arena("report", tmp_path / "c.yaml", "--format=exchanges").stdout.splitlines()
    embeddings = [row for row in map(json.loads, rows) if row["protocol"] == "embeddings"]
    assert len(rows) == 8 and [row["cost"] for row in embeddings] == pytest.approx([3 * 0.02 / 1e6] * 3)


def test_an_upload_replays_though_its_boundary_is_new(tmp_path):
    def upload(url, content):
        files = openai.OpenAI(base_url=url, api_key="dummy").files
        return files.create(file=("a.bin", content), purpose="user_data").id

    with provider(Play(b'{"id":"file-1"}')) as p, playing(tmp_path / "c.yaml", "all", upstream=p.url) as url:
        upload(url, b"\xff\x00one")
    with playing(tmp_path / "c.yaml") as url:
        with pytest.raises(openai.BadRequestError):
            upload(url, b"\xff\x00two")
        assert upload(url, b"\xff\x00one") == "file-1"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_an_mcp_server_is_asked_only_for_what_is_missing(tmp_path, monkeypatch, mode):
    def refund(url, *amounts):
        async def calls():
            async with mcp.Client(url.replace("/v1", "/mcp/ORDERS"), mode=mode) as client:
                assert len((await client.list_tools()).tools) == 2
                asked = [{"order": "B-17", "amount": each} for each in amounts]
                return [(await client.call_tool("refund", each)).content[0].text[:4] for each in asked]

        return asyncio.run(calls())

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("ORDERS", f"http://127.0.0.1:{port}/mcp")
    command = [sys.executable, ROOT / "examples/support/orders_server.py", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={}) as server:
        try:
            wait_for(lambda: is_open(port))
            for amounts in ([1], [1, 2]):
                with playing(tmp_path / "c.yaml", "missing", mcp=["ORDERS"]) as url:
                    refund(url, *amounts)
            with playing(tmp_path / "c.yaml", mcp=["ORDERS"]) as url:
                assert refund(url, 2, 1) == ["2.00", "1.00"]
                with pytest.raises(ExceptionGroup) as twice:
                    refund(url, 1)
                assert "more often than it was recorded" in repr(twice.value)
        finally:
            server.kill()
        assert server.stdout.read().splitlines() == ["Refunded 1.00 for B-17", "Refunded 2.00 for B-17"]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def send(url, each):
    headers = {"anthropic-version": "2023-06-01"} if "anthropic" in each["provider"] else {}
    body = encode(each["request"]) if each["method"] == "POST" else None
    asked = urllib.request.Request(url + each["path"].removeprefix("/v1"), body, headers)
    try:
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, reply.read()


@pytest.mark.outside_data
def test_real_traffic_replays_from_one_cassette(tmp_path, outside_data):
    paths = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}
    traffic = [
        each | {"method": "POST", "path": paths[each["protocol"]]} for each in real_traffic(outside_data)
    ]
    others = map(json.loads, (outside_data / "real-traffic" / "other-routes.jsonl").read_bytes().splitlines())
    ours = [each for each in others if each["provider"] in ("api.openai.com", "api.anthropic.com")]
    traffic += [each | {"request": (each["request"] or "").encode()} for each in ours]
    plays = (Play(e["response"].encode(), e["status"], {"content-type": e["content_type"]}) for e in traffic)
    with (
        provider(lambda _: next(plays)) as p,
        playing(tmp_path / "c.yaml", "all", upstream=p.url, price=["0,0"]) as url,
    ):
        for each in traffic:
            send(url, each)
    assert len(p.seen) == len(traffic) == 489
    with playing(tmp_path / "c.yaml") as url:
        for each in traffic:
            read = bytes if each["content_type"].startswith("text/event-stream") else json.loads
            status, body = send(url, each)
            assert (status, read(body)) == (each["status"], read(each["response"].encode())), each["cassette"]
