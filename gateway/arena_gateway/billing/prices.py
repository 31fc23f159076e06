"""What tokens cost: at the user's own price, or else at the list prices that genai-prices knows."""

import contextlib
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from arena_gateway.conversation import Usage
from arena_gateway.spec import Price

if TYPE_CHECKING:  # slow to load, and the mock never needs it
    from genai_prices.types import ModelInfo, ModelPrice, Provider

Counts = dict[str, int]  # by the names of genai-prices' units, such as input_tokens


class PriceList(Struct, frozen=True):
    upstream_url: str | None = None
    own: Mapping[str, Price] = {}  # the user's, by model. The empty name stands for every model

    def cost(self, counts: Counts, *models: str, service_tier: str = "", speed: str = "") -> float | None:
        """At the price of the first of these names that has one. None is not known, which is not free."""
        import genai_prices

        minute = int(time.time() // 60)
        prices = [_as_listed(self.own[name]) for name in (*models, "") if name in self.own] or (
            _listed_price(name, self.upstream_url, minute, service_tier, speed) for name in models
        )
        if (price := next(filter(None, prices), None)) is None:
            return None
        try:
            return float(price.calc_price(genai_prices.Usage(**counts))["total_price"])
        except ValueError:  # the parts add up to more than their whole
            return None


def cost_of(usage: Usage, model: str, upstream_url: str | None = None) -> float | None:
    return PriceList(upstream_url).cost(counts_of(usage), model)


def counts_of(usage: Usage) -> Counts:
    return {
        "input_tokens": usage.prompt,
        "output_tokens": usage.completion,
        "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write,
    }


@lru_cache(maxsize=64)
def provider_at(upstream_url: str | None) -> "Provider | None":
    from genai_prices.data_snapshot import get_snapshot

    with contextlib.suppress(LookupError):
        return get_snapshot().find_provider(None, None, upstream_url)
    return None


def maker_of(model: str) -> str | None:
    """The id of the provider that a model's name points to."""
    from genai_prices.data_snapshot import get_snapshot

    with contextlib.suppress(LookupError):
        return get_snapshot().find_provider(model, None, None).id
    return None


@lru_cache(maxsize=64)
def _as_listed(price: Price) -> "ModelPrice":
    from genai_prices.types import ModelPrice

    rates = {"input_mtok": price.prompt, "output_mtok": price.completion, "cache_read_mtok": price.cached}
    return ModelPrice(**{unit: Decimal(str(rate)) for unit, rate in rates.items() if rate is not None})


@lru_cache(maxsize=256)
def _listed_price(
    model: str, upstream_url: str | None, minute: int, service_tier: str, speed: str
) -> "ModelPrice | None":
    listed = _listing(model, upstream_url)
    moment = datetime.fromtimestamp(minute * 60, UTC)  # some vary with the time of day
    return listed.get_prices(moment, {"service_tier": service_tier, "speed": speed}) if listed else None


def _listing(model: str, upstream_url: str | None) -> "ModelInfo | None":
    """An unknown host may be a proxy for the model's own provider, so there the name decides."""
    from genai_prices.data_snapshot import get_snapshot

    maker = (
        "openai" if model.startswith("text-embedding-") else None
    )  # a name that genai-prices does not place
    try:
        return get_snapshot().find_provider_model(model, provider_at(upstream_url), maker, None)[1]
    except LookupError:
        return None
