import json
import socket
import threading

import pytest
from support.live import PATIENCE, SSE, Play, Post, completion, gateway, post, provider, recorded, stream_of
from support.protocols import request

from arena_gateway.billing.prices import cost_of
from arena_gateway.conversation import Usage
from arena_gateway.protocols import PROTOCOLS


def until_closed(closed):
    def wait(connection):
        connection.settimeout(PATIENCE)
        if connection.recv(1) == b"":
            closed.set()

    return wait


def test_bytes_status_and_retry_headers_pass_unchanged_live_and_replayed(tmp_path):
    body, reply = (
        b'{ "model" : "m",\n"messages":[] , "x":"\\u00e9"}',
        b'{"error" : {"message":"Slow down"}}\n',
    )
    headers = {"retry-after": "7", "retry-after-ms": "7000", "x-should-retry": "true"}
    with provider(Play(reply, 429, headers)) as p, gateway(tmp_path / "a", "live", upstream=p.url) as url:
        live = post(url, body=body, query="?beta=true", headers={"anthropic-beta": "x"})
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        replayed = post(url, body=body)
    [seen], [exchange] = p.seen, recorded(tmp_path / "a")
    assert (seen.body, seen.path, seen.headers["anthropic-beta"]) == (
        body,
        "/v1/chat/completions?beta=true",
        "x",
    )
    for got in (live, replayed):
        assert (got.status, got.body) == (429, reply) and headers.items() <= got.headers.items()
    assert (exchange.kind, exchange.error, exchange.usage) == ("fault", "Slow down", None)


def test_each_chunk_arrives_before_the_next_is_sent(tmp_path):
    chunks, arrived = stream_of("chat"), threading.Semaphore(0)
    parts = [part for chunk in chunks for part in (chunk, lambda _: arrived.acquire())]
    with provider(Play(parts, headers=SSE)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        client = Post(url)
        for count in range(1, len(chunks) + 1):
            assert client.read(count).chunks == chunks[:count]
            arrived.release()
        assert client.read().leave().complete
    [exchange] = recorded(tmp_path)
    assert exchange.chunks() == chunks and exchange.kind == "turn"
    assert 0 < exchange.first_byte <= exchange.chunk_times[0] < exchange.chunk_times[-1] <= exchange.duration


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_broken_stream_gets_no_ending_live_or_replayed(tmp_path, protocol):
    chunks = [*stream_of(protocol)[:-3], b'data: {"half']
    with (
        provider(Play(chunks, 200, SSE, cut=True)) as p,
        gateway(tmp_path / "a", "live", upstream=p.url) as url,
    ):
        live = [post(url, protocol) for _ in range(10)]
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        replayed = post(url, protocol)
    for got in (*live, replayed):
        assert (got.status, got.chunks, got.complete) == (200, chunks, False)
    exchange = recorded(tmp_path / "a")[0]
    assert (exchange.kind, exchange.ending) == ("fault", "cut") and "broke off" in exchange.error
    assert exchange.usage.estimated and exchange.cost > 0


def test_bytes_that_came_before_a_break_reach_a_slow_client(tmp_path):
    chunks, sent = [b": %d %s\n\n" % (n, b"x" * 4000) for n in range(2000)], threading.Event()
    play = Play([*chunks, lambda _: sent.set()], 200, SSE, cut=True)
    with provider(play) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        client = Post(url)
        sent.wait(0.3)
        client.read().leave()
    assert len(client.body) == sum(map(len, chunks)) and not client.complete


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_stream_that_ends_cleanly_but_early_is_the_providers_fault(tmp_path, protocol):
    chunks = stream_of(protocol)[:-3]
    with provider(Play(chunks, headers=SSE)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        got = post(url, protocol)
    [exchange] = recorded(tmp_path)
    assert got.complete and got.chunks == chunks
    assert (exchange.kind, exchange.error) == ("fault", "the stream ended before its last event")


def test_a_chat_stream_may_end_on_its_finish_reason(tmp_path):
    with (
        provider(Play(stream_of("chat")[:-1], headers=SSE)) as p,
        gateway(tmp_path, "live", upstream=p.url) as url,
    ):
        assert b"[DONE]" not in post(url).body
    assert recorded(tmp_path)[0].kind == "turn"


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(("sent", "kind", "ending"), [(2, "fault", "abandoned"), (None, "turn", "complete")])
def test_the_provider_is_closed_when_the_client_leaves(tmp_path, protocol, sent, kind, ending):
    chunks, closed = stream_of(protocol)[:sent], threading.Event()
    play = Play([*chunks, until_closed(closed)], 200, SSE, cut=True)
    with provider(play) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        Post(url, protocol).read(len(chunks)).leave()
        assert closed.wait(PATIENCE)
    [exchange] = recorded(tmp_path)
    assert (exchange.kind, exchange.ending, exchange.chunks()) == (kind, ending, chunks)


def test_the_provider_is_closed_when_the_client_leaves_before_any_reply(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        gateway(tmp_path, "live", upstream=f"http://127.0.0.1:{silent.getsockname()[1]}/v1") as url,
    ):
        client = Post(url)
        with silent.accept()[0] as connection:
            connection.settimeout(PATIENCE)
            assert connection.recv(4) == b"POST"
            client.leave()
            while connection.recv(2**16):
                pass
    [exchange] = recorded(tmp_path)
    assert (exchange.status, exchange.ending) == (None, "abandoned")


def test_an_unreachable_provider_is_a_502_that_names_the_cause(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with gateway(tmp_path, "live", upstream=f"http://127.0.0.1:{closed.getsockname()[1]}/v1") as url:
            got = post(url)
    assert (got.status, got.error) == (502, "127.0.0.1 could not be reached: Connection refused")


def test_a_redirect_is_not_followed(tmp_path):
    with (
        provider(completion()) as other,
        provider(Play(b"", 307, {"location": other.url})) as p,
        gateway(tmp_path, "live", upstream=p.url) as url,
    ):
        got = post(url)
    assert (got.status, other.seen) == (307, []) and "location" not in got.headers


def test_the_request_cap_holds_for_requests_in_flight(tmp_path):
    with provider(completion()) as p, gateway(tmp_path, "live", upstream=p.url, max_requests=3) as url:
        replies = [client.read().leave() for client in [Post(url) for _ in range(8)]]
    assert len(p.seen) == 3
    assert [reply.error for reply in replies if reply.status != 200] == [
        "The request cap has been reached."
    ] * 5


@pytest.mark.parametrize("named_in_reply", ["gpt-4.1-mini-2025-04-14", "our-deployment"])
def test_the_spending_cap_is_passed_by_at_most_one_request(tmp_path, named_in_reply):
    with (
        provider(completion(model=named_in_reply)) as p,  # $0.00056 each
        gateway(tmp_path, "live", upstream=p.url, max_cost=0.001) as url,
    ):
        replies = [post(url) for _ in range(3)]
    assert [reply.status for reply in replies] == [200, 200, 400] and len(p.seen) == 2
    assert replies[2].error == "The spending cap has been reached."


def test_cache_reads_and_writes_have_their_own_rates_streamed_or_not(tmp_path):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 9000, "cache_creation_input_tokens": 2000}
    content = [{"type": "text", "text": "Hi."}]
    message = {"model": "claude-sonnet-4-5", "content": content, "usage": usage | {"output_tokens": 50}}
    events = [
        {"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}},
        {"type": "message_delta", "usage": {"output_tokens": 50}},
        {"type": "message_stop"},
    ]
    plays = [
        Play(json.dumps(message).encode()),
        Play([f"data: {json.dumps(event)}\n\n".encode() for event in events], headers=SSE),
        completion(prompt_tokens_details={"cached_tokens": 800}),
    ]
    with provider(lambda _: plays.pop(0)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        for protocol in ("messages", "messages", "chat"):
            post(url, protocol)
    whole, streamed, chat = recorded(tmp_path)
    assert whole.usage == streamed.usage == Usage(11_100, 50, False, 9000, 2000)
    assert whole.cost == streamed.cost == pytest.approx((100 * 3 + 9000 * 0.3 + 2000 * 3.75 + 50 * 15) / 1e6)
    assert chat.cost == pytest.approx((200 * 0.4 + 800 * 0.1 + 100 * 1.6) / 1e6)


def test_an_unknown_model_has_no_cost(tmp_path):
    with provider(completion(model="home-made")) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        post(url, body=request("chat", model="home-made"))
    [exchange] = recorded(tmp_path)
    assert (exchange.usage, exchange.cost) == (Usage(1000, 100, estimated=False), None)


def test_a_known_provider_is_never_given_anothers_price():
    assert cost_of(Usage(1000, 100), "gpt-4.1-mini", "https://api.openai.com/v1") == pytest.approx(0.00056)
    assert cost_of(Usage(1000, 100), "gpt-4.1-mini", "https://api.mistral.ai/v1") is None


def test_a_long_prompt_is_priced_in_its_own_tier():
    assert cost_of(Usage(200_000, 1000), "claude-sonnet-4-5") == pytest.approx(0.6 + 0.015)
    assert cost_of(Usage(300_000, 1000), "claude-sonnet-4-5") == pytest.approx(1.8 + 0.0225)
