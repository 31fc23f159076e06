"""Replies that few providers send."""

import json

import pytest
from support.live import SSE, Play, completion, gateway, post, provider, recorded
from support.protocols import parse, request

from arena_gateway.conversation import Reply
from arena_gateway.protocols.stored_history import History


def test_what_no_server_may_send_is_not_passed_on(tmp_path):
    odd = {"x-request-id": "a\x01b", "retry-after": "1"}
    plays = [Play(b"{}", 999), Play(completion().body, headers=odd)]
    with provider(lambda _: plays.pop(0)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        status, header = post(url), post(url)
    assert status.status == 502 and "999" in status.error
    assert (header.status, header.headers["retry-after"]) == (
        200,
        "1",
    ) and "x-request-id" not in header.headers


@pytest.mark.parametrize("ids", [["resp_1"] * 5, ["a_1", "b_1", "c_1", "d_1", "e_1"]])
def test_replies_whose_ids_are_alike_can_be_remembered_and_forgotten(ids):
    history, prompt = History(largest=1200), parse("responses", request("responses"))
    for reply_id in ["resp_0", *ids]:
        history.remember(reply_id, prompt, Reply(reply_id))
    oldest = "resp_0" if len(set(ids)) == 1 else ids[-2]  # there is room for two
    later = parse("responses", request("responses", previous_response_id=oldest))
    assert history.expand(later).text_of("assistant") == oldest


def test_a_service_tier_and_an_hours_cache_have_their_own_prices(tmp_path):
    usage = {"input_tokens": 100, "cache_creation_input_tokens": 2000, "output_tokens": 50}
    usage["cache_creation"] = {"ephemeral_5m_input_tokens": 500, "ephemeral_1h_input_tokens": 1500}
    message = {"model": "claude-sonnet-4-5", "content": [], "usage": usage}
    events = [{"type": "message_start", "message": message}, {"usage": {"output_tokens": 50}}]
    plain = json.loads(completion().body)
    plays = [
        Play([f"data: {json.dumps(event)}\n\n".encode() for event in events], headers=SSE),
        Play(json.dumps(plain | {"service_tier": "priority"}).encode()),
        Play(json.dumps(plain | {"metadata": {"service_tier": "priority"}}).encode()),
    ]
    with provider(lambda _: plays.pop(0)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        for protocol in ("messages", "chat", "chat"):
            post(url, protocol)
    dollars_a_million = [
        100 * 3 + 500 * 3.75 + 1500 * 6 + 50 * 15,
        1000 * 0.7 + 100 * 2.8,
        1000 * 0.4 + 100 * 1.6,
    ]
    assert [each.cost * 1e6 for each in recorded(tmp_path)] == pytest.approx(dollars_a_million)
