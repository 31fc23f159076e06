from types import SimpleNamespace

import pytest
from msgspec.structs import asdict

from arena.findings.results import ArenaResults
from arena.findings.scorecard import scorecard
from arena.findings.statistics import mean_interval, pass_all, rate_interval
from arena.records import Entry, Score, Settings


@pytest.mark.parametrize(
    ("passed", "trials", "low", "high"),
    [(8, 10, 0.4902, 0.9433), (0, 10, 0, 0.2775), (15, 15, 0.7961, 1), (81, 263, 0.2553, 0.3662)],
)
def test_single_trials_get_wilsons_interval(passed, trials, low, high):
    by_item = [[n < passed] for n in range(trials)]
    assert rate_interval(by_item) == pytest.approx((passed / trials, low, high), abs=1e-4)


def test_repeats_that_agree_add_no_confidence():
    once = [[n < 8] for n in range(10)]
    assert rate_interval([trials * 50 for trials in once]) == rate_interval(once)


def test_pass_k_is_the_unbiased_estimate():
    by_item = [[True] * 4, [True, True, True, False], [True, False, False, False]]
    assert pass_all(by_item, 2) == pytest.approx((1 + 3 / 6 + 0) / 3)
    assert pass_all(by_item, 5) is None


def test_the_paired_interval_of_students_sleep_data():
    differences = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]
    assert mean_interval(differences) == pytest.approx((1.58, 0.8799), abs=1e-3)
    assert mean_interval([1, 2, 3]) == (2, None)


def test_the_scorecard_of_known_trials():
    words = {"+": "passed", "-": "failed", "!": "harness_error"}
    marks = {"vanilla": "++ ++ ++ -- ++", "other": "++ +- -- -- !!"}
    by_entry = {
        (entry := Entry(framework=name)): [
            Score(
                **asdict(entry),
                arena="a",
                item=f"item-{item}",
                repeat=repeat,
                outcome=words[mark],
                seconds=2 * item + repeat + 1,
                prompt_tokens=1,
                cost=0.03 if name == "other" else None,
            )
            for item, pair in enumerate(text.split())
            for repeat, mark in enumerate(pair)
        ]
        for name, text in marks.items()
    }
    store = SimpleNamespace(manifest=SimpleNamespace(settings=Settings(mode="live", repeat=2)))
    labels = {entry: entry.framework for entry in by_entry}
    rates, speeds, flips = scorecard(ArenaResults(SimpleNamespace(name="a"), by_entry, labels, store))
    assert rates.rows[0] == ["vanilla", "8/10", "80%", "38% to 96%", "80%", "-"]
    assert rates.rows[1] == ["other", "3/8", "38%", "9% to 78%", "25%", "-38 ± 76"]
    assert speeds.rows == [
        ["vanilla", "5.50", "10.00", "-", "-"],
        ["other", "4.50", "8.00", "$0.240000", "$0.080000"],
    ]
    assert flips.rows == [["other", "item-1", "1/2", "2/2"], ["other", "item-2", "0/2", "2/2"]]
