"""What a reply cost, at the list prices that genai-prices knows."""

import contextlib
import time
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from arena_gateway.conversation import Usage
from arena_gateway.protocols.terms import STANDARD, Terms

if TYPE_CHECKING:  # slow to load, and the mock never needs it
    from genai_prices.types import ModelInfo, ModelPrice


class _Rates(NamedTuple):
    """Dollars for a request, and for a token of each kind."""

    request: float
    prompt: float
    completion: float
    cache_read: float  # both are on top of `prompt`, and so may be negative
    cache_write: float


def cost_of(
    usage: Usage, model: str, upstream_url: str | None = None, terms: Terms = STANDARD
) -> float | None:
    """None for a model with no known price, which is not the same as free, and for impossible counts."""
    price = _price(model, upstream_url, int(time.time() // 60), terms)
    if price is None or usage.cache_read + usage.cache_write > usage.prompt:
        return None
    if not isinstance(price, _Rates):
        return _calculate(price, usage, terms.hour_writes)
    cache = price.cache_read * usage.cache_read + price.cache_write * usage.cache_write
    return round(
        price.request + price.prompt * usage.prompt + price.completion * usage.completion + cache, 12
    )


@lru_cache(maxsize=256)
def _price(model: str, upstream_url: str | None, minute: int, terms: Terms) -> "_Rates | ModelPrice | None":
    """The library is slow for a call on every request, so a price with no tiers is reduced to its rates."""
    from genai_prices.types import TieredPrices

    listed = _listing(model, upstream_url)
    if listed is None:
        return None
    moment = datetime.fromtimestamp(minute * 60, UTC)  # some vary with the time of day
    price = listed.get_prices(moment, {"service_tier": terms.service_tier, "speed": terms.speed})
    if terms.hour_writes or any(isinstance(part, TieredPrices) for part in vars(price).values()):
        return price
    probes = [Usage(0, 0), Usage(1, 0), Usage(0, 1), Usage(1, 0, cache_read=1), Usage(1, 0, cache_write=1)]
    empty, prompt, completion, read, write = (_calculate(price, probe) for probe in probes)
    return _Rates(empty, prompt - empty, completion - empty, read - prompt, write - prompt)


def _calculate(price: "ModelPrice", usage: Usage, hour_writes: int = 0) -> float:
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.prompt,
        output_tokens=usage.completion,
        cache_read_tokens=usage.cache_read or None,
        cache_write_tokens=usage.cache_write or None,
        cache_write_1h_tokens=min(hour_writes, usage.cache_write) or None,
    )
    return float(price.calc_price(counts)["total_price"])


def _listing(model: str, upstream_url: str | None) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    prices, provider = get_snapshot(), None
    with contextlib.suppress(LookupError):  # an unknown host may be a proxy for the model's own provider
        provider = prices.find_provider(None, None, upstream_url)
    try:
        return prices.find_provider_model(model, provider, None, None)[1]
    except LookupError:
        return None
