"""The gate's rules, on scores made for each."""

import pytest
from msgspec.structs import replace

from arena.compare import compare
from arena.compare.sides import Side
from arena.frameworks import Declaration
from arena.plan import new_manifest
from arena.records import Breach, FrameworkRecord, Score, Settings

TRIAL = Score(framework="f", arena="a", item="0", repeat=0, outcome="passed", llm_calls=2, prompt_tokens=1000)


def side(scores, mode="mock", volatile=(), outline=None):
    declaration = Declaration(title="f", requirements=[], volatile=list(volatile))
    record = FrameworkRecord(
        reference="f", version="", lock_hash="", adapter_hash="", declaration=declaration
    )
    manifest = new_manifest(Settings(mode=mode), [TRIAL.entry], {"f": record}, [], len(scores))
    return Side("", manifest, scores, lambda _: outline)


def verdicts(before, after, **terms):
    return [change.verdict for change in compare(side(before, **terms), side(after, **terms)).changes]


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ({}, {"prompt_tokens": 1020}, "change"),
        ({}, {"prompt_tokens": 1021}, "regression"),
        ({"completion_tokens": 10}, {"completion_tokens": 20}, "regression"),
        ({}, {"llm_calls": 3, "prompt_tokens": 500}, "regression"),
        ({}, {"attempts": 5}, "change"),
        ({}, {"outcome": "unsupported", "llm_calls": 0}, "regression"),
        ({"outcome": "raised"}, {"outcome": "silent"}, "regression"),
        ({"outcome": "raised"}, {"outcome": "crashed"}, "regression"),
        ({"outcome": "failed"}, {"outcome": "failed", "wrong_effect": True}, "regression"),
        ({"outcome": "raised"}, {"outcome": "harness_error"}, "regression"),
        ({"outcome": "raised"}, {"llm_calls": 3, "prompt_tokens": 2000}, "improvement"),
        ({"outcome": "unsupported"}, {"outcome": "failed"}, "change"),
        ({}, {"breaches": [Breach("tools", "", declared=True)]}, "regression"),
    ],
)
def test_exact_rules(was, now, expected):
    assert verdicts([replace(TRIAL, **was)], [replace(TRIAL, **now)]) == [expected]


def test_volatile_text_gets_a_tolerance_and_nothing_else_does():
    before, after = [replace(TRIAL, prompt_tokens=100)], [replace(TRIAL, prompt_tokens=106)]
    assert verdicts(before, after) == ["regression"]
    assert verdicts(before, after, volatile=["date"]) == []
    assert verdicts(before, [replace(TRIAL, prompt_tokens=120)], volatile=["date"]) == ["regression"]
    sides = side(before, volatile=["date"], outline=["a"]), side(after, volatile=["date"], outline=["a, b"])
    assert compare(*sides).exit_status == 1


def test_each_new_version_is_held_against_the_old():
    after = [replace(TRIAL, version="2"), replace(TRIAL, version="3", llm_calls=3)]
    [change] = compare(side([replace(TRIAL, version="1")]), side(after)).changes
    assert (change.entry, change.verdict) == ("f@3", "regression")


def live(lost=0, tokens=(0,), items=20):
    return [
        replace(
            TRIAL,
            item=str(n),
            outcome="failed" if n < lost else "passed",
            prompt_tokens=1000 + tokens[n % len(tokens)],
        )
        for n in range(items)
    ]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (live(lost=1), ["change"]),
        (live(lost=10), ["regression"]),
        (live(tokens=(300, -240)), ["change"]),
        (live(tokens=(80, 120)), ["regression"]),
        (live(tokens=(-80, -120)), ["improvement"]),
        (live(items=19), ["regression"]),
    ],
)
def test_live_runs_regress_only_beyond_their_noise(after, expected):
    assert verdicts(live(), after, mode="live") == expected


def test_a_few_live_trials_are_too_few_to_judge():
    [change] = compare(side(live(items=2), "live"), side(live(lost=2, items=2), "live")).changes
    assert change.verdict == "change"
    assert "too few" in change.what
