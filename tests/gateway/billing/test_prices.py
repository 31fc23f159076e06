import pytest
from genai_prices import Usage as Counts
from genai_prices.data_snapshot import get_snapshot

from arena_gateway.billing import prices
from arena_gateway.conversation import Usage


def test_every_listed_model_costs_what_the_library_says(monkeypatch):
    usage = Usage(12_345, 678, cache_read=9000, cache_write=2000)
    counts = Counts(input_tokens=12_345, output_tokens=678, cache_read_tokens=9000, cache_write_tokens=2000)
    listed = {
        f"{each.id}:{model.id}": (each, model) for each in get_snapshot().providers for model in each.models
    }
    monkeypatch.setattr(prices, "_listing", lambda name, _: listed[name][1])
    assert len(listed) > 500
    for name, (provider, model) in listed.items():
        assert prices.cost_of(usage, name) == pytest.approx(
            float(model.calc_price(counts, provider).total_price)
        )


def test_impossible_counts_have_no_cost():
    assert prices.cost_of(Usage(10, 1, cache_read=11), "gpt-4.1-mini") is None
