"""What a reply cost, at the list prices that genai-prices knows."""

import contextlib
from functools import lru_cache
from typing import TYPE_CHECKING

from arena_gateway.conversation import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider


def cost_of(usage: Usage, model: str, upstream_url: str | None = None) -> float | None:
    """None for a model with no known price: that is not the same as free."""
    import genai_prices  # slow to load, and the mock never needs it

    listed = _listing(model, upstream_url)
    if listed is None:
        return None
    counts = genai_prices.Usage(
        input_tokens=usage.prompt,
        output_tokens=usage.completion,
        cache_read_tokens=usage.cache_read or None,
        cache_write_tokens=usage.cache_write or None,
    )
    provider, info = listed
    try:
        return float(info.calc_price(counts, provider).total_price)
    except ValueError:  # counts that contradict each other
        return None


@lru_cache(maxsize=256)
def _listing(model: str, upstream_url: str | None) -> "tuple[Provider, ModelInfo] | None":
    from genai_prices.data_snapshot import get_snapshot

    prices, provider = get_snapshot(), None
    with contextlib.suppress(LookupError):  # an unknown host may be a proxy for the model's own provider
        provider = prices.find_provider(None, None, upstream_url)
    try:
        return prices.find_provider_model(model, provider, None, None)
    except LookupError:
        return None
