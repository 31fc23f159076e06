"""Every billed token counts, whole or streamed."""

import json

import pytest
from support.live import SSE, Play, completion, gateway, post, provider, recorded
from support.protocols import real_traffic, request

from arena_gateway.billing import bills
from arena_gateway.billing.prices import PriceList
from arena_gateway.conversation import Meter, Reading
from arena_gateway.protocols import PROTOCOLS

SONNET, OPUS, HAIKU = "claude-sonnet-4-5", "claude-opus-4-5", "claude-haiku-4-5"


def billed(tmp_path, protocol, *plays, **options):
    unplayed = list(plays)
    with (
        provider(lambda _: unplayed.pop(0)) as p,
        gateway(tmp_path, "live", upstream=p.url, **options) as url,
    ):
        for _ in plays:
            post(url, protocol)
    return recorded(tmp_path)


def stream(events):
    return Play([f"data: {json.dumps(event)}\n\n".encode() for event in events], headers=SSE)


def whole_and_streamed(usage, blocks=(), model=SONNET, opening_model=None):
    content = [*blocks, {"type": "text", "text": "Hi."}]
    opening = {
        "model": opening_model or model,
        "content": [],
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    events = [
        {"type": "message_start", "message": opening},
        *({"index": index, "content_block": block} for index, block in enumerate(content)),
        {"type": "message_delta", "usage": usage},
        {"type": "message_stop"},
    ]
    return Play(json.dumps({"model": model, "content": content, "usage": usage}).encode()), stream(events)


def counts(prompt, completion, **more):
    return {"input_tokens": prompt, "output_tokens": completion, **more}


def hop(category):
    return {
        "type": "fallback",
        "from": {"model": OPUS},
        "to": {"model": HAIKU},
        "trigger": {"category": category},
    }


@pytest.mark.parametrize(
    ("replies", "tokens", "dollars_a_million"),
    [
        (  # each pass is below the size at which the price steps up, though together they are above it
            whole_and_streamed(counts(90_000, 10, iterations=[counts(150_000, 2000), counts(90_000, 10)])),
            (240_000, 2010),
            240_000 * 3 + 2010 * 15,
        ),
        (
            whole_and_streamed(counts(100, 10, iterations=[counts(100, 10), counts(500, 50, model=OPUS)])),
            (600, 60),
            100 * 3 + 10 * 15 + 500 * 5 + 50 * 25,
        ),
        (whole_and_streamed(counts(100, 10), [hop("cyber")], HAIKU, OPUS), (100, 10), 100 * 1 + 10 * 5),
        *(
            (
                whole_and_streamed(
                    counts(100, 10, iterations=[counts(90, 0, model=OPUS), counts(100, 10, model=HAIKU)]),
                    [hop(category)],
                    HAIKU,
                    OPUS,
                ),
                (100 + declined, 10),
                100 * 1 + 10 * 5 + declined * 5,
            )
            for category, declined in (("cyber", 0), ("bio", 90))
        ),
        (
            whole_and_streamed(counts(100, 10, server_tool_use={"web_search_requests": 2})),
            (100, 10),
            100 * 3 + 10 * 15 + 2 * 10_000,
        ),
    ],
    ids=["compaction", "advisor", "fallback", "free refusal", "billed refusal", "web search"],
)
def test_every_pass_of_a_message_is_billed_at_its_own_price(tmp_path, replies, tokens, dollars_a_million):
    for exchange in billed(tmp_path, "messages", *replies):
        assert (exchange.usage.prompt, exchange.usage.completion) == tokens
        assert exchange.cost * 1e6 == pytest.approx(dollars_a_million)


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"total_tokens": 1328, "completion_tokens_details": {"reasoning_tokens": 228}}, 328),
        ({"completion_tokens_details": {"reasoning_tokens": 228}}, 328),
        ({"total_tokens": 1328}, 328),
        ({"total_tokens": 1100, "completion_tokens_details": {"reasoning_tokens": 60}}, 100),
        ({"total_tokens": "many", "completion_tokens_details": None}, 100),
    ],
)
def test_reasoning_is_counted_once_wherever_it_is_reported(tmp_path, usage, expected):
    [exchange] = billed(tmp_path, "chat", completion(**usage))
    assert exchange.usage.completion == expected
    assert exchange.cost * 1e6 == pytest.approx(1000 * 0.4 + expected * 1.6)


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"cost": 0.25}, 0.25),
        ({"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}, 0.21),
        ({"cost_in_usd_ticks": 1_500_000}, 0.00015),
        ({"cost": {"total_cost": 0.5}}, 0.5),
        ({"cost": "free"}, None),
    ],
)
def test_a_bill_that_the_reply_states_is_its_cost(tmp_path, usage, dollars):
    with provider(completion(model="own", **usage)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        post(url, body=request("chat", model="own"))
    assert recorded(tmp_path)[0].cost == pytest.approx(dollars)


def test_a_providers_own_searches_are_billed(tmp_path):
    output = [{"type": "web_search_call", "action": {"type": kind}} for kind in ("search", "open_page")]
    reply = {"model": "gpt-4.1-mini", "output": output, "usage": counts(1000, 100)}
    [exchange] = billed(tmp_path, "responses", Play(json.dumps(reply).encode()))
    assert exchange.cost == pytest.approx(0.00056 + 0.01)


def test_an_estimate_counts_reasoning_and_further_choices(tmp_path):
    def saying(*deltas):
        chunks = [{"choices": [{"index": index, "delta": delta}]} for index, delta in deltas]
        return stream([*chunks, {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}])

    hello, long = (0, {"content": "Hello."}), " word" * 100
    plays = (
        saying(hello),
        saying(hello, (0, {"reasoning_content": long})),
        saying(hello, (1, {"content": long})),
    )
    plain, *others = (exchange.usage.completion for exchange in billed(tmp_path, "chat", *plays))
    assert others == [plain + 100] * 2


def test_a_price_of_ones_own_comes_before_the_list(tmp_path):
    plays = completion(), completion(model="big", prompt_tokens_details={"cached_tokens": 500})
    costs = [
        exchange.cost * 1e6 for exchange in billed(tmp_path, "chat", *plays, price=["1,2", "big=10,20,4"])
    ]
    assert costs == pytest.approx([1000 + 200, 5000 + 2000 + 2000])


@pytest.mark.outside_data
def test_real_replies_are_counted_as_their_totals_and_priced_near_the_bills_that_they_state(outside_data):
    totals, ratios = 0, []
    for each in real_traffic(outside_data):
        reading = PROTOCOLS[each["protocol"]].read_reply(each["response"].encode())
        url = f"https://{each['provider']}"
        for meter in reading.meters:
            usage = bills.reported_usage(Reading(meters=[meter]), url)
            if "total_tokens" in meter.usage:
                totals += 1
                assert usage.prompt + usage.completion == meter.usage["total_tokens"]
            # Fees for searches are in the bill and not in the counts.
            if (stated := bills.stated_bill(meter.usage)) and "server_tool_use_details" not in meter.usage:
                unstated = Reading(meters=[Meter(meter.format, meter.usage | {"cost": None})])
                if (listed := bills.reported_cost(unstated, PriceList(url), reading.model)) is not None:
                    ratios.append(listed / stated)
    assert totals > 250 and len(ratios) >= 10
    # OpenRouter bills at the price of whichever host served the model, and prices move.
    assert sorted(ratios)[len(ratios) // 2] == pytest.approx(1, abs=0.01)
