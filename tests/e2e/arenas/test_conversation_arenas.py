"""The arenas of conversations and of MCP each fail an adapter that is wrong, for the right cause."""

import pytest
from support import assert_ends, framework_folder, run

LOSSES = [
    ("forgets_each_turn", "recall-turn", "failed", "in turn 3: the model was not sent 'B-204'"),
    ("mixes_conversations", "two-at-once", "failed", "the model was "),
    ("remembers_only_in_memory", "restart-between-turns", "failed", "in turn 2: the model was not sent"),
    (
        "keeps_unpaired_calls",
        "recall-result",
        "raised",
        "in turn 2: it sent a request that the provider rejects",
    ),
    ("shortens_json", "support-change", "silent", "in turn 2: the result of get_account"),
    ("resends_a_failed_call", "mcp-closed", "failed", "pay had its effect twice"),
    ("resends_a_failed_call", "mcp-cut", "failed", "pay had its effect twice"),
    ("reads_one_block", "mcp-blocks", "silent", "the text 'The crane beside it is out of use.'"),
    ("calls_functions_instead", "mcp-text", "harness_error", "called a function, in a trial of MCP tools"),
]


@pytest.fixture(scope="module")
def wrong(wrong_adapter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    frameworks = [*map(wrong_adapter, {loss[0] for loss in LOSSES}), framework_folder(folder / "one_turn")]
    return run(folder / "run", frameworks=frameworks, items={loss[1] for loss in LOSSES}, expect=None)


@pytest.mark.parametrize(("adapter", "item", "outcome", "cause"), LOSSES)
def test_outcome(baseline_run, wrong, adapter, item, outcome, cause):
    assert_ends(wrong.trial(item, framework=adapter), outcome, cause)
    assert_ends(baseline_run.trial(item, profile="shipped", protocol="chat", stream=False), "passed", None)


def test_only_a_restart_shows_a_history_that_is_kept_in_memory(wrong):
    assert_ends(wrong.trial("recall-result", framework="remembers_only_in_memory"), "passed", None)


def test_an_adapter_that_knows_nothing_of_turns_or_mcp_is_not_blamed(wrong):
    assert set(wrong.outcomes(framework="one_turn").values()) == {"unsupported"}


def test_the_turns_costs_add_up_and_grow(baseline_run):
    trial = baseline_run.trial("support-book", profile="shipped", protocol="chat", stream=False)
    for figure in ("llm_calls", "prompt_tokens", "completion_tokens"):
        assert sum(turn[figure] for turn in trial["turns"]) == trial[figure]
    assert trial["llm_calls"] == trial["scripted_calls"]
    assert "support: prompt tokens by turn" in baseline_run.stdout
    assert trial["turns"][-1]["prompt_tokens"] > trial["turns"][0]["prompt_tokens"]
    assert 0 < trial["cached_tokens"] < trial["prompt_tokens"] - trial["turns"][0]["prompt_tokens"]
