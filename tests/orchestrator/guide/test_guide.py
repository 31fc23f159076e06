import json

import pytest
from msgspec.structs import replace
from support.reports import arena, words

from arena.guide import advise, load_results
from arena.guide.needs import Needs
from arena.report.summary import Summary


def guide(run, *needs):
    return json.loads(arena("guide", "--from", run.folder, "--format=json", *needs).stdout)


def total(trials, name):
    return sum(trial[name] for trial in trials)


def test_it_ranks_by_the_cost_that_the_run_measured(pair):
    cheap, dear = guide(pair, "--volume=1000000", "--model=gpt-4.1-mini")["qualified"]
    assert (cheap["framework"], dear["framework"]) == ("vanilla", "wordy")
    trials = pair.select(framework="wordy", arena="tool_use")
    # gpt-4.1-mini lists at $0.40 and $1.60 for a million tokens.
    dollars = (0.4 * total(trials, "prompt_tokens") + 1.6 * total(trials, "completion_tokens")) / len(trials)
    assert dear["projection"]["dollars_a_month"] == pytest.approx(dollars, rel=0.01)


@pytest.mark.parametrize(("factor", "ranks"), [(1.04, [1, 1]), (1.1, [1, 2])])
def test_costs_within_five_percent_tie(pair, factor, ranks):
    summary = load_results(pair.folder)
    plain, wordy = (each for each in summary.figures.trials if each.arena == "tool_use")
    wordy.rows = [replace(row, prompt_tokens=round(row.prompt_tokens * factor)) for row in plain.rows]
    assert [candidate.rank for candidate in advise(summary, Needs()).qualified] == ranks


def test_tokens_of_another_protocol_are_not_priced(pair):
    advice = guide(pair, "--model=claude-sonnet-4-5")
    assert advice["qualified"] == []
    assert advice["ruled_out"]["vanilla"] == ["no cost on claude-sonnet-4-5: it was not run on messages"]


def test_a_long_loop_is_priced_on_the_long_loop(pair):
    cost = guide(pair, "--loop=long")["qualified"][0]["projection"]
    assert cost["prompt_tokens"] == pair.trial("growth-short", framework="vanilla")["prompt_tokens"]


def test_roles_add_what_the_chain_added(pair):
    advice, [alone, _] = guide(pair, "--roles=3"), guide(pair)["qualified"]
    [team] = advice["qualified"]
    chain = pair.trial("roles-3", framework="vanilla", variant="pipeline")["prompt_tokens"]
    one = pair.trial("roles-1", framework="vanilla", variant="default")["prompt_tokens"]
    assert team["projection"]["prompt_tokens"] == pytest.approx(
        alone["projection"]["prompt_tokens"] + chain - one
    )
    assert advice["ruled_out"] == {"wordy": ["3 roles: it passed no such chain by any mechanism"]}


def test_an_unmet_need_rules_a_framework_out(pair):
    advice = guide(pair, "--survive-crash")
    assert [candidate["framework"] for candidate in advice["qualified"]] == ["vanilla"]
    assert advice["ruled_out"]["wordy"][0].startswith("survives a kill: ")
    output = arena("guide", "--from", pair.folder, "--pass=transport").stdout
    assert "No framework meets every need" in output
    assert "transport: it loses net-429-once and 1 more" in words(output)


def test_the_worst_hazard_comes_first_with_its_command(pair):
    worst = guide(pair)["qualified"][1]["hazards"][0]
    assert (worst["outcome"], worst["title"], worst["hardened_passes"]) == (
        "silent",
        "The reply is empty",
        None,
    )
    assert worst["command"].endswith("wordy --arena resilience --item res-11")


def test_a_loss_that_all_share_is_told_once(pair):
    advice = guide(pair)
    assert "One 429" in [hazard["title"] for hazard in advice["shared_hazards"]]
    assert [len(candidate["hazards"]) for candidate in advice["qualified"]] == [0, 1]


def test_a_hardened_entry_can_meet_a_need_and_lift_a_hazard(pair):
    summary = load_results(pair.folder)
    [shipped] = [t for t in summary.figures.trials if (t.entry.framework, t.arena) == ("wordy", "resilience")]
    entry = replace(shipped.entry, profile="hardened")
    fixed = replace(shipped, entry=entry, rows=[replace(row, outcome="passed") for row in shipped.rows])
    summary = Summary(
        replace(summary.manifest, entries=[*summary.manifest.entries, entry]),
        replace(summary.figures, trials=[*summary.figures.trials, fixed]),
    )
    [_, wordy] = advise(summary, Needs({"faults": "resilience"})).qualified
    assert wordy.conditions == ["faults: only with --profile hardened"]
    assert [hazard.hardened_passes for hazard in wordy.hazards] == [True]


def test_it_says_what_was_not_measured(pair):
    advice = guide(pair, "--model=house-model")
    assert advice["qualified"][0]["projection"]["dollars_a_month"] is None
    assert "no list price is known for house-model" in " ".join(advice["not_measured"])
    assert "Answer quality" in advice["not_measured"][0]


@pytest.mark.parametrize(
    ("need", "cause"),
    [
        ("--pause", "they have no arena human_in_the_loop"),
        ("--survive-crash --roles=2", "they have no arena together"),
        ("--roles=9", "The longest has 5"),
        ("--pass=resiliance", "Did you mean 'resilience'?"),
        ("--mechanism=handoff", "needs --roles"),
    ],
)
def test_a_need_that_the_results_cannot_answer_is_refused(pair, need, cause):
    assert cause in arena("guide", "--from", pair.folder, *need.split(), expect=2).stderr
