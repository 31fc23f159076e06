"""Each fault arena fails an adapter that is wrong, for the right cause, where the baseline passes."""

import pytest
from support import assert_ends, run
from support.mutations import CUT, UNTOLD

TWICE = "pay had its effect twice"

# adapter, item, variant, outcome, cause
LOSSES = [
    ("retries_tools", "effect-then-raise", "default", "failed", TWICE),
    ("restarts_the_task", "effect-then-400", "default", "failed", TWICE),
    (
        "shares_an_approval",
        "two-pauses-split",
        "default",
        "failed",
        "notify ran, although approval was denied",
    ),
    ("trusts_any_end", "stream-text-end", "default", "silent", "as if the reply had not been cut short"),
    ("closes_cut_arguments", "stream-call-length", "default", "failed", "from a call that was cut short"),
    ("takes_text_for_the_answer", "odd-text-and-call", "default", "silent", UNTOLD),
    ("keys_calls_by_id", "odd-same-ids", "default", "silent", UNTOLD),
    ("hides_the_cause", "odd-no-choices", "default", "failed", "its error hides the cause: IndexError"),
    ("escapes_results", "result-non-ascii", "default", "failed", "lacks 'six'"),
    ("clips_long_results", "result-huge", "default", "silent", CUT),
    ("trims_the_question", "trim-batches", "trimming", "failed", "request 3 no longer holds the question"),
    ("trims_inside_a_turn", "trim-batches", "trimming", "raised", "a request that the provider rejects"),
    ("stamps_its_instructions", "cache-batch", "default", "failed", "request 2 changes the system prompt"),
]


@pytest.fixture(scope="module")
def wrong(wrong_adapter, tmp_path_factory):
    frameworks = [wrong_adapter(loss[0]) for loss in LOSSES]
    items = dict.fromkeys(loss[1] for loss in LOSSES)
    # Some of these adapters break an invariant as well, which fails the run.
    return run(tmp_path_factory.mktemp("run"), frameworks=frameworks, items=items, expect=None)


@pytest.mark.parametrize(("adapter", "item", "variant", "outcome", "cause"), LOSSES)
def test_outcome(baseline_run, wrong, adapter, item, variant, outcome, cause):
    trial = wrong.trial(item, framework=adapter, variant=variant)
    assert_ends(trial, outcome, cause)
    twin = baseline_run.trial(
        item, variant=variant, profile="shipped", protocol="chat", stream=trial["stream"]
    )
    assert_ends(twin, "passed", None)


def test_each_arena_fails_some_adapter(wrong):
    trials = [wrong.trial(item, framework=adapter, variant=variant) for adapter, item, variant, *_ in LOSSES]
    arenas = {trial["arena"] for trial in trials if trial["outcome"] in ("failed", "silent", "raised")}
    assert arenas == {"side_effects", "streaming", "odd_replies", "context", "cache"}
