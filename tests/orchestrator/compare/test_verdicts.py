"""The gate's rules, on scores made for each."""

import secrets

import pytest
from msgspec.structs import replace

from arena.compare import compare
from arena.compare.sides import Side
from arena.frameworks import Declaration
from arena.records import Breach, FrameworkRecord, Score, Settings, ToolUse
from arena.report.trial.outline import ReplyMark
from arena.trials.plan import new_manifest

TRIAL = Score(framework="f", arena="a", item="0", repeat=0, outcome="passed", llm_calls=2, prompt_tokens=1000)
PAY = ToolUse("pay", {})
PAID_TWICE = {"outcome": "failed", "wrong_effect": True, "tool_runs": [PAY] * 2}


def never_the_same(_):
    return [ReplyMark(secrets.token_hex(), secrets.token_hex())]


def side(scores, mode="mock", volatile=(), outline=None):
    declaration = Declaration(title="f", requirements=[], volatile=list(volatile))
    record = FrameworkRecord(
        reference="f", version="", lock_hash="", adapter_hash="", declaration=declaration
    )
    manifest = new_manifest(Settings(mode=mode), [TRIAL.entry], {"f": record}, [], len(scores))
    return Side("", manifest, scores, lambda _: outline, never_the_same)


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
        ({"outcome": "silent"}, {"outcome": "raised"}, "improvement"),
        ({"outcome": "raised"}, {"breaches": [Breach("tools", "", declared=True)]}, "regression"),
        ({"outcome": "failed"}, {"prompt_tokens": 2000}, "regression"),
        ({"outcome": "harness_error"}, {"outcome": "harness_error"}, "unjudged"),
        ({"outcome": "harness_error"}, {"outcome": "failed"}, "unjudged"),
        (PAID_TWICE, PAID_TWICE | {"tool_runs": [PAY] * 3}, "regression"),
        (PAID_TWICE, {"outcome": "crashed"}, "regression"),
    ],
)
def test_exact_rules(was, now, expected):
    assert verdicts([replace(TRIAL, **was)], [replace(TRIAL, **now)]) == [expected]


def test_volatile_text_gets_a_tolerance_and_nothing_else_does():
    before, after = [replace(TRIAL, prompt_tokens=100)], [replace(TRIAL, prompt_tokens=106)]
    assert verdicts(before, after) == ["regression"]
    assert verdicts(before, after, volatile=["date"]) == []
    assert verdicts(before, [replace(TRIAL, prompt_tokens=120)], volatile=["date"]) == ["regression"]
    sides = (
        side(before, volatile=["date"], outline=["Request 1", "user: a"]),
        side(after, volatile=["date"], outline=["Request 1", "user: a, b"]),
    )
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
        (live(lost=3), ["unjudged"]),
        (live(lost=10), ["regression"]),
        (live(tokens=(300, -240)), ["change"]),
        (live(tokens=(80, 120)), ["regression"]),
        (live(tokens=(-80, -120)), ["improvement"]),
        (live(items=19), ["regression"]),
    ],
)
def test_live_runs_regress_only_beyond_their_noise(after, expected):
    assert verdicts(live(), after, mode="live") == expected


@pytest.mark.parametrize(("lost", "items"), [(2, 2), (0, 1), (3, 4)])
def test_a_few_live_trials_are_too_few_to_judge(lost, items):
    comparison = compare(side(live(items=items), "live"), side(live(lost, items=items), "live"))
    assert comparison.exit_status == 2
    assert "too few" in comparison.changes[0].what


@pytest.mark.parametrize("mode", ["mock", "live", "replay"])
@pytest.mark.parametrize("was", ["passed", "failed", "unsupported", "harness_error"])
@pytest.mark.parametrize(
    "now", [{"outcome": "raised"}, {"outcome": "crashed"}, {"outcome": "timed_out"}, PAID_TWICE]
)
def test_one_new_crash_or_wrong_effect_is_a_regression(mode, was, now):
    first, *rest = live()
    before, after = (
        side([replace(first, outcome=was), *rest], mode),
        side([replace(first, **now), *rest], mode),
    )
    assert [change.item for change in compare(before, after).regressions] == ["0"]


def test_a_live_crash_that_moves_to_another_repeat_is_not_new():
    def crashing(*repeats):
        return [replace(TRIAL, repeat=n, outcome="raised" if n in repeats else "passed") for n in range(5)]

    assert "regression" not in verdicts(crashing(0), crashing(3), mode="live")
    assert "regression" in verdicts(crashing(0), crashing(0, 3), mode="live")


def test_live_losses_that_turn_silent_are_a_regression():
    silent = [replace(each, outcome="silent") if each.outcome == "failed" else each for each in live(lost=10)]
    assert verdicts(live(lost=10), silent, mode="live") == ["regression"]


def test_an_unfinished_run_is_not_judged():
    whole, part = side(live()), side(live(items=19))
    part.manifest.planned_trials = 20
    for sides in ((whole, part), (part, whole)):
        comparison = compare(*sides, force=True, shared=True)
        assert compare(*sides).exit_status == comparison.exit_status == 2
        assert "19 of its 20 trials" in comparison.untested[0]


def test_a_run_that_never_asked_the_model_is_not_judged():
    idle = side([replace(TRIAL, outcome="unsupported", llm_calls=0)])
    assert compare(idle, idle).exit_status == 2


@pytest.mark.parametrize(("tokens", "status"), [(1000, 0), (900, 2), (1010, 2), (1100, 1)])
def test_with_no_requests_only_the_same_size_passes(tokens, status):
    before, after = (side([replace(TRIAL, attempts=2, prompt_tokens=each)]) for each in (1000, tokens))
    assert compare(before, after).exit_status == status
