"""Turns what a reply reports of its usage into tokens and dollars."""

from functools import lru_cache
from typing import TYPE_CHECKING

from arena_gateway.billing.prices import Counts, PriceList, provider_at
from arena_gateway.conversation import Meter, Reading, Usage
from arena_gateway.protocols import ROUTES
from arena_gateway.protocols.reading import LARGEST_COUNT, Json, object_at, text_at

if TYPE_CHECKING:
    from genai_prices.types import UsageExtractor

_TICKS_IN_A_DOLLAR = 1e10  # xAI's unit


def reported_usage(reading: Reading, upstream_url: str | None = None) -> Usage | None:
    """All that the reply was billed for, over every pass. None: it reports nothing."""
    passes = [counts for meter in reading.meters if (counts := _counts(meter, upstream_url))]
    names = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    prompt, completion, read, written = (sum(counts.get(name, 0) for counts in passes) for name in names)
    return Usage(prompt, completion, False, read, written) if passes else None


def reported_cost(reading: Reading, prices: PriceList, *models: str) -> float | None:
    """The bill that the reply states, or else each pass at its own model's price."""
    costs = [_cost(meter, prices, models) for meter in reading.meters]
    return None if None in costs or not costs else sum(filter(None, costs))


def _cost(meter: Meter, prices: PriceList, models: tuple[str, ...]) -> float | None:
    if (stated := stated_bill(meter.usage)) is not None:
        return stated
    counts, names = _counts(meter, prices.upstream_url), (meter.model,) if meter.model else models
    tier = meter.service_tier or text_at(meter.usage, "service_tier")
    return prices.cost(counts, *names, service_tier=tier, speed=text_at(meter.usage, "speed"))


def stated_bill(usage: Json) -> float | None:
    """OpenRouter, xAI and Perplexity say what a reply cost, with their fees."""
    if (ticks := _amount(usage, "cost_in_usd_ticks")) is not None:
        return ticks / _TICKS_IN_A_DOLLAR
    if (cost := _amount(usage, "cost")) is None:
        return _amount(object_at(usage, "cost"), "total_cost")
    # With the user's own key behind it, OpenRouter's cost is only its fee.
    behind = _amount(object_at(usage, "cost_details"), "upstream_inference_cost")
    return cost + (behind or 0) if usage.get("is_byok") else cost


def _amount(holder: Json, key: str) -> float | None:
    value = holder.get(key)
    return float(value) if type(value) in (int, float) and value is not None and 0 <= value < 2**63 else None


def _counts(meter: Meter, upstream_url: str | None) -> Counts:
    usage = meter.usage
    try:
        _, extracted = _extractor(meter.format, upstream_url).extract({"usage": usage})
    except ValueError:
        return {}
    counts = {unit: int(count) for unit, count in vars(extracted).items() if count <= LARGEST_COUNT}
    counts = ROUTES[meter.format].complete_counts(counts, usage)
    prompt, completion = counts.setdefault("input_tokens", 0), counts.setdefault("output_tokens", 0)
    counts["output_reasoning_tokens"] = min(counts.get("output_reasoning_tokens", 0), completion)
    read = counts["cache_read_tokens"] = min(counts.get("cache_read_tokens", 0), prompt)
    # Some count the same tokens as both written to the cache and read from it.
    written = counts["cache_write_tokens"] = min(counts.get("cache_write_tokens", 0), prompt - read)
    counts["cache_write_1h_tokens"] = min(counts.get("cache_write_1h_tokens", 0), written)
    counts.pop("cache_write_5m_tokens", None)  # the rest, which a stream does not keep up to date
    return meter.tool_uses | counts


@lru_cache(maxsize=64)
def _extractor(usage_format: str, upstream_url: str | None) -> "UsageExtractor":
    route = ROUTES[usage_format]
    providers = filter(None, map(provider_at, route.usage_readers(upstream_url)))
    extractors = (each for provider in providers for each in provider.extractors or ())
    return next(each for each in extractors if each.api_flavor == route.USAGE_FLAVOR)
