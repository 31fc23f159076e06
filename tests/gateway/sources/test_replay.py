import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from support.live import PATIENCE, SSE, Play, Post, completion, gateway, post, provider, recorded, stream_of
from support.protocols import encode, real_traffic, request

from arena_gateway.cpu_limit import TooSlow
from arena_gateway.protocols import ROUTES
from arena_gateway.sources.replay.matching import canonical, without_volatile


def asking(text, **fields):
    return request("chat", [{"role": "user", "content": text}], **fields)


def text_of(reply):
    return json.loads(reply.body)["choices"][0]["message"]["content"]


def record(folder, *bodies):
    """The nth request is answered with n."""
    numbers = count()
    with (
        provider(lambda _: completion(str(next(numbers)))) as p,
        gateway(folder, "live", upstream=p.url) as url,
    ):
        for body in bodies:
            post(url, body=body)
    return folder


def test_identical_requests_replay_in_order_and_then_miss(tmp_path):
    recording = record(tmp_path / "a", asking("same"), asking("other"), asking("same"))
    with gateway(tmp_path / "b", "replay", recording=recording) as url:
        replies = [post(url, body=asking(text)) for text in ("other", "same", "same", "same")]
    assert [text_of(reply) for reply in replies[:3]] == ["1", "0", "2"]
    assert "more often than it was recorded" in replies[3].error


def test_concurrent_requests_get_their_own_replies(tmp_path):
    bodies = [asking(f"Question {n}") for n in range(40)]
    with (
        gateway(tmp_path / "b", "replay", recording=record(tmp_path / "a", *bodies)) as url,
        ThreadPoolExecutor(16) as pool,
    ):
        texts = list(pool.map(lambda body: text_of(post(url, body=body)), reversed(bodies)))
    assert texts == [str(n) for n in reversed(range(40))]


def test_any_change_is_a_loud_miss_that_shows_the_difference(tmp_path, capsys):
    long = "A sentence that stays. " * 200
    recording = record(tmp_path / "a", asking("Far off", top_p=1, seed=1), asking(f"{long}It is red. {long}"))
    with gateway(tmp_path / "b", "replay", recording=recording) as url:
        changed = post(url, body=asking(f"{long}It is blue. {long}"))
        others = [
            post(url, body=asking("Far off", top_p=1, seed=2)),
            post(url, body=asking("Far off", top_p=1)),
            post(url, body=asking("Far off", top_p=1, seed=1) | {"model": "gpt-4o"}),
            post(url, "responses", asking("Far off", top_p=1, seed=1)),
            post(url, body=b"\xff not JSON"),
        ]
    assert "\n-It is red. \n+It is blue. \n" in changed.error and "+It is blue." in capsys.readouterr().err
    assert {(miss.status, miss.headers["x-should-retry"]) for miss in [changed, *others]} == {(400, "false")}
    assert {exchange.kind for exchange in recorded(tmp_path / "b")} == {"miss"}


def test_spacing_key_order_and_volatile_text_take_no_part(tmp_path):
    recording = record(tmp_path / "a", asking("Today is 2026-01-01. Hi"), asking("Today is 2026-01-01. Bye"))
    with gateway(tmp_path / "b", "replay", recording=recording, volatile=[r"Today is [\d-]+"]) as url:
        reordered = json.dumps(asking("Today is 2030-12-31. Bye"), indent=2, sort_keys=True).encode()
        assert text_of(post(url, body=reordered)) == "1"
        assert post(url, body=asking("Today is 2030-12-31. Ho")).status == 400


def test_a_paced_replay_takes_the_recorded_time_and_a_plain_one_does_not_wait(tmp_path, monkeypatch):
    first, *rest = stream_of("chat")
    with (
        provider(Play([first, lambda _: time.sleep(0.3), *rest], headers=SSE)) as p,
        gateway(tmp_path / "a", "live", upstream=p.url) as url,
    ):
        post(url)
    with gateway(tmp_path / "paced", "replay", recording=tmp_path / "a", paced=True) as url:
        began = time.perf_counter()
        assert post(url).chunks == [first, *rest] and time.perf_counter() - began > 0.29
    monkeypatch.setattr("arena_gateway.sources.playback.asyncio", None)  # so that any sleep fails
    with gateway(tmp_path / "plain", "replay", recording=tmp_path / "a") as url:
        assert post(url).chunks == [first, *rest]


@pytest.mark.outside_data
@pytest.mark.parametrize("cut_every", [None, 97])
def test_real_traffic_passes_live_and_then_replay_byte_for_byte(
    tmp_path, outside_data, monkeypatch, cut_every
):
    monkeypatch.setenv("OPENAI_API_KEY", "~canary~0123456789")  # no reply holds its start, to be held back
    traffic, plays = real_traffic(outside_data), []
    for each in traffic:
        body = each["response"].encode()
        if cut_every:  # through characters, too
            body = [body[start : start + cut_every] for start in range(0, len(body), cut_every)]
        elif each["content_type"] == "text/event-stream":
            body = body.splitlines(keepends=True)
        plays.append(Play(body, each["status"], {"content-type": each["content_type"]}))
    unplayed = iter(plays)
    with provider(lambda _: next(unplayed)) as p, gateway(tmp_path / "a", "live", upstream=p.url) as url:
        live = [post(url, each["protocol"], each["request"]) for each in traffic]
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        replayed = [post(url, each["protocol"], each["request"]) for each in traffic]
    assert len(traffic) == 464 and [seen.body for seen in p.seen] == [
        encode(each["request"]) for each in traffic
    ]
    for each, play, first, again in zip(traffic, plays, live, replayed, strict=True):
        expected = (each["status"], each["content_type"], each["response"].encode(), True)
        for got in (first, again):
            assert (got.status, got.headers["content-type"], got.body, got.complete) == expected
        assert again.chunks == first.chunks
        assert each["content_type"] != "text/event-stream" or first.chunks == play.body
    unanswered = [each for each in recorded(tmp_path / "a") if each.status == 200 and not each.answered]
    assert [each.error for each in unanswered if b'"error"' not in each.response] == []


@pytest.mark.parametrize(
    "body",
    [
        lambda results: {"messages": [{"role": "tool", "tool_call_id": i, "content": t} for i, t in results]},
        lambda results: {
            "input": [{"type": "function_call_output", "call_id": i, "output": t} for i, t in results]
        },
        lambda results: {"messages": [{"content": [{"tool_use_id": i, "content": t} for i, t in results]}]},
    ],
    ids=["chat", "responses", "messages"],
)
def test_a_batchs_results_may_come_in_any_order_but_not_change_places(body, request):
    route = ROUTES[request.node.callspec.id]
    first, reordered, swapped = (
        canonical(encode(body(results)), route=route)
        for results in (["a1", "b2"], ["b2", "a1"], ["a2", "b1"])
    )
    assert first == reordered != swapped


def test_a_volatile_pattern_that_would_never_end_is_given_up():
    with pytest.raises(TooSlow, match="more than 1 s"):
        ThreadPoolExecutor().submit(without_volatile, encode(asking("a" * 80 + "!")), ["(a|aa)+$"]).result()


@pytest.mark.parametrize(
    ("pattern", "alike", "other"),
    [
        ("Date: .*", asking("Date: Monday\nHow deep?"), asking("Date: Friday\nHow wide?")),
        ("Date: .*", asking("Date: Monday\nHow deep?"), asking("Date: Friday\nHow deep?", seed=1)),
        (r"Date: \w+", asking("Date: Décembre\nHow deep?"), asking('Date: "x"\nHow deep?')),
    ],
)
def test_a_volatile_pattern_applies_to_each_decoded_text(pattern, alike, other):
    recorded = canonical(encode(asking("Date: Sunday\nHow deep?")), [pattern])
    assert canonical(encode(alike), [pattern]) == recorded != canonical(encode(other), [pattern])


@pytest.mark.parametrize("pattern", ['"user": ?"[^"]*"', '"user":"[^"]+', r'"user": ".*'])
def test_a_volatile_pattern_may_name_one_field(pattern):
    first, second, third = (
        canonical(encode({"user": user} | asking(text)), [pattern]) for user, text in ("aX", "bX", "bY")
    )
    assert first == second != third


@pytest.mark.parametrize("asked_again", [True, False])
def test_a_client_that_stays_where_the_recorded_one_left_is_not_kept_waiting(
    tmp_path, monkeypatch, asked_again
):
    monkeypatch.setattr("arena_gateway.sources.replay._GRACE", 0)
    arrived, left = threading.Event(), threading.Event()

    def slow_at_first(_):
        if not arrived.is_set():
            arrived.set()
            left.wait(PATIENCE)
        return completion("At last.")

    with provider(slow_at_first) as p, gateway(tmp_path / "a", "live", upstream=p.url) as url:
        first = Post(url)
        arrived.wait(PATIENCE)
        first.leave()
        if asked_again:
            post(url)
    left.set()
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        got = post(url)
    assert text_of(got) == "At last." if asked_again else "the client left" in got.error
