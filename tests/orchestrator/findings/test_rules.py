"""The rules by which figures become a finding."""

import pytest

from arena.arenas.format.model import TABLE_NAMES
from arena.findings import TABLES
from arena.findings.cost.accounting import UsageCheck
from arena.findings.cost.delegation import law_of
from arena.findings.cost.growth import GrowthCurve
from arena.findings.results import tally
from arena.records import Entry

ENTRY = Entry(framework="any")


@pytest.mark.parametrize(
    ("calls", "law"),
    [
        ({1: 2, 2: 3, 3: 4}, "N+1"),
        ({1: 2, 3: 6, 5: 10}, "2N"),
        ({1: 2, 2: 5, 3: 8}, "3N-1"),
        ({1: 10, 2: 10, 3: 10}, "10"),
        ({1: 2, 2: 4, 3: 5, 4: 6}, "N+2 from 2"),
        ({1: 2, 2: 4}, None),
        ({1: 2, 2: 4, 3: 5}, None),
        ({1: 2, 2: 4, 3: 8, 4: 16}, None),
    ],
)
def test_law(calls, law):
    assert law_of(calls) == law


@pytest.mark.parametrize(
    ("wire", "reported", "verdict"),
    [
        ([300], [300], "exact"),
        ([300], [200], "-33%"),
        ([300], [0], "-100%"),
        ([3000], [3001], "+1 tokens"),
        ([300], [None], "none"),
        ([300, 200], [300, 200], "exact by leg"),
        ([300, 200], [300, 500], "exact in total"),
        ([300, 200], [None, 500], "exact in total"),
        ([300, 200], [None, 200], "-60%"),
        ([300, 200], [300, 0], "-40%"),
        ([300, 200], [300, 800], "+60%"),
    ],
)
def test_usage(wire, reported, verdict):
    assert UsageCheck(ENTRY, "item", wire, reported).verdict == verdict


def test_a_turn_is_priced_before_the_history_is_trimmed():
    curve = GrowthCurve(ENTRY, "item", "passed", [], [5, 100, 110, 120, 30, 40], [0, 0, 0, 0, 3, 3], 1)
    assert (curve.first_trimmed, curve.tokens_a_turn) == (5, 10)


def test_trials_that_disagree_are_counted():
    assert [tally(words) for words in ([], ["a", "a"], ["b", "a", "a"])] == ["-", "a", "a 2/3, b 1/3"]


def test_every_table_that_an_arena_may_name_is_made():
    assert set(TABLE_NAMES) == set(TABLES)
