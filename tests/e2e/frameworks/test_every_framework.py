"""The real frameworks, in their own environments. One that cannot be installed fails these."""

import os
from collections import defaultdict
from operator import attrgetter
from pathlib import Path

import pytest
from msgspec.structs import replace
from support import SHOP, captures, figures, run, write
from support import arena as command
from support.disturbed import a_new_process_for_each_trial, shuffled_trials

from arena.arenas.builtin import built_in_names as arena_names
from arena.frameworks import built_in_names, load_framework
from arena.scoring.traffic import ScoredTraffic
from arena.store import read_run

MAIN = ["langgraph", "openai_agents", "pydantic_ai"]
# `make test` runs these tests on the main frameworks, and `make test-all` on all of them too.
FRAMEWORKS = {"main": MAIN, "all": built_in_names()}
LONG = {"together", "transport", "growth", "delegation"}  # arenas that `make test` leaves to `make test-all`
ARENAS = {"main": [name for name in arena_names() if name not in LONG], "all": arena_names()}
MARKS = {
    "main": [pytest.mark.main_frameworks, pytest.mark.xdist_group("main_frameworks")],
    "all": [pytest.mark.frameworks, pytest.mark.xdist_group("all_frameworks")],
}
WHOLE = [
    "--protocol=own",
    "--protocol=compared",
    "--profile=all",
    "--profile=cures",
    "--profile=alternatives",
]
each_run = pytest.mark.parametrize("which", [pytest.param(which, marks=MARKS[which]) for which in MARKS])
each_framework = pytest.mark.parametrize(
    ("which", "framework"),
    [pytest.param(which, name, marks=MARKS[which]) for which in MARKS for name in FRAMEWORKS[which]],
)
of_all = pytest.mark.parametrize("which", [pytest.param("all", marks=MARKS["all"])])


@pytest.fixture(scope="session")
def whole_runs():
    return {}


@pytest.fixture
def whole_run(which, whole_runs, tmp_path_factory):
    """The run of all is that of `make results`, and is kept in WIREARENA_TEST_RUN if set."""
    if which not in whole_runs:
        whole_runs[which] = None  # if it fails, it is not made again for each test
        kept = os.environ.get("WIREARENA_TEST_RUN") if which == "all" else None
        folder = Path(kept) if kept else tmp_path_factory.mktemp(which) / "run"
        frameworks, options = (["all"], WHOLE) if which == "all" else (MAIN, [])
        arenas = ["all"] if which == "all" else ARENAS[which]
        whole_runs[which] = run(folder, frameworks=frameworks, arenas=arenas, options=options, expect=None)
    assert whole_runs[which], "The run could not be made. The first error says why."
    return whole_runs[which]


def faults_of_ours(trials):
    return [
        (trial["framework"], trial["item"], trial["cause"], trial["breaches"])
        for trial in trials
        if trial["outcome"] == "harness_error" or not all(breach["declared"] for breach in trial["breaches"])
    ]


@each_run
def test_the_whole_run_is_free_of_faults_of_ours(whole_run, which):
    assert faults_of_ours(whole_run.trials) == []
    assert whole_run.status == 0
    cells = {(trial["framework"], trial["arena"]) for trial in whole_run.trials}
    assert cells == {(framework, arena) for framework in FRAMEWORKS[which] for arena in ARENAS[which]}


@each_run
def test_every_unsupported_trial_has_a_stated_reason(whole_run):
    causes = {trial["cause"] for trial in whole_run.select(outcome="unsupported")}
    assert [cause for cause in causes if not cause or "does not declare" in cause] == []


@each_framework
@pytest.mark.parametrize(
    "arena", ["tool_use", "invariants", "rag", "structured_output", "multi_agent", "support"]
)
def test_a_plain_script_passes_with_no_extra_call(whole_run, framework, arena):
    trials = whole_run.select(framework=framework, arena=arena, variant="default")
    assert {trial["outcome"] for trial in trials} == {"passed"}
    assert [trial["item"] for trial in trials if trial["llm_calls"] > trial["scripted_calls"]] == []


@each_framework
def test_what_a_framework_declares_broken_is_broken(whole_run, framework):
    seen = {
        breach["invariant"] for trial in whole_run.select(framework=framework) for breach in trial["breaches"]
    }
    # One that is narrowed may hold only on another protocol, or for a restart that no item provokes.
    declaration = load_framework(framework).declaration
    assert declaration.breaks.keys() - declaration.breaks_only_on.keys() <= seen


@of_all
def test_smolagents_recovers_from_an_unknown_tool_within_the_script(whole_run):
    trial = whole_run.trial("res-02", framework="smolagents", profile="shipped")
    assert (trial["outcome"], trial["llm_calls"]) == ("passed", trial["scripted_calls"])


@each_run
def test_another_order_gives_the_same_captures_and_a_users_arena_passes(whole_run, which, tmp_path):
    arenas = ["tool_use", "resilience", write(tmp_path / "shop.yaml", SHOP)]
    with shuffled_trials():
        options = ["--protocol=own"] if which == "all" else []
        second = run(tmp_path / "run", frameworks=FRAMEWORKS[which], arenas=arenas, options=options)
    for arena in arenas[:2]:
        assert set(figures(second.select(arena=arena))) <= set(figures(whole_run.select(arena=arena)))
    first, again = captures(whole_run.folder), captures(second.folder)
    paired = len(second.trials) - len(second.select(arena="shop"))
    shared = again.keys() & first.keys()
    assert len(shared) == paired > 0
    assert [key for key in shared if again[key] != first[key]] == []
    assert {trial["outcome"] for trial in second.select(arena="shop")} == {"passed"}
    baseline = tmp_path / "baseline.json"
    baseline.write_text(command("report", whole_run.folder, "--format=json").stdout, "utf-8")
    for before in (whole_run.folder, baseline):
        assert (
            f"no change, in {paired} paired trials"
            in command("compare", "--shared", before, second.folder).stdout
        )


@of_all
def test_a_fresh_process_gives_the_same_captures_as_a_warm_one(whole_run, tmp_path):
    """WIREARENA_FRESH=all tries every framework."""
    frameworks = os.environ.get("WIREARENA_FRESH", "vanilla microsoft_af").split()
    items = ["tool-15", "res-10", "team-10", "record-15", "kill-after-effect", "stream-one-chunk"]
    with a_new_process_for_each_trial():
        fresh = captures(run(tmp_path / "run", frameworks=frameworks, items=items, options=WHOLE[:1]).folder)
    warm = captures(whole_run.folder)
    assert fresh == {key: warm[key] for key in fresh}


@pytest.mark.parametrize(
    "which",
    [
        pytest.param("main", marks=pytest.mark.main_frameworks),
        pytest.param("all", marks=pytest.mark.frameworks),
    ],
)
def test_tool_use_passes_on_every_supported_protocol_streamed_and_not(which, tmp_path):
    options = ["--protocol=all", "--stream", "--no-stream"]
    if which == "main":
        options += ["--item=tool-01", "--item=tool-15"]
    done = run(
        tmp_path / "run", frameworks=FRAMEWORKS[which], arenas=["tool_use"], options=options, expect=None
    )
    assert faults_of_ours(done.trials) == []
    assert {trial["outcome"] for trial in done.trials} == {"passed", "unsupported"}
    passed = {(trial["framework"], trial["protocol"]) for trial in done.select(outcome="passed")}
    assert passed == {
        (name, each) for name in FRAMEWORKS[which] for each in load_framework(name).declaration.protocols
    }


@pytest.mark.frameworks
def test_other_arenas_run_over_mcp_with_no_fault_of_ours(tmp_path):
    items = ["tool-01", "tool-15", "approval-01", "approval-12", "guard-02", "team-01", "inv-results"]
    done = run(tmp_path / "run", frameworks=["all"], items=items, options=["--tools=mcp"], expect=None)
    assert faults_of_ours(done.trials) == []
    assert not any(trial["wrong_effect"] for trial in done.trials)
    # CrewAI's client loses every result, as its standalone program shows too.
    lost = {trial["framework"] for trial in done.trials if trial["outcome"] not in ("passed", "unsupported")}
    assert lost <= {"crewai"}


@of_all
@pytest.mark.parametrize("framework", built_in_names())
def test_each_cure_is_proved_alone_and_hardening_loses_nothing(whole_run, framework):
    def outcomes(profile):
        trials = whole_run.select(framework=framework, profile=profile)
        return {
            (each["item"], each["variant"], each["protocol"], each["stream"]): each["outcome"]
            for each in trials
        }

    shipped, hardened = outcomes("shipped"), outcomes("hardened")
    assert [key for key in hardened if shipped[key] == "passed" and hardened[key] != "passed"] == []
    # Some losses show only on another protocol, or in Docker.
    lost = {key for key, outcome in shipped.items() if outcome not in ("passed", "unsupported")}
    for cure in load_framework(framework).declaration.hardened:
        cured = {
            key[0] for key, outcome in outcomes(cure.profile).items() if outcome == "passed" and key in lost
        }
        assert {key[0] for key in lost}.intersection(cure.cures) == cured, cure.id


@of_all
def test_each_framework_that_can_pause_has_the_cure_for_a_repeated_approval(whole_run):
    lost = whole_run.select(item="kill-after-effect", profile="shipped", wrong_effect=True)
    cured = whole_run.select(item="kill-after-effect", profile="hardened:at-most-once", outcome="passed")
    assert {trial["framework"] for trial in lost} == {trial["framework"] for trial in cured} != set()


@each_run
def test_the_wire_alone_accuses_no_trial_that_passed_and_finds_most_silent_losses(whole_run):
    verdicts = defaultdict(list)
    with read_run(whole_run.folder) as store:
        for score in filter(attrgetter("attempts"), list(store.scores())):
            capture, legs = store.evidence(score)
            status = int(legs[-1].status != "answered" or bool(legs[-1].flag))  # as a program would exit
            ended = replace(score, outcome="raised" if status else "passed", exit_status=status)
            seen = ScoredTraffic(ended, capture.exchanges).whole
            verdicts[score.outcome, seen.outcome in ("silent", "failed")].append((score.key, seen.cause))
    assert verdicts["passed", False]
    assert verdicts["passed", True] == []
    assert len(verdicts["silent", True]) > len(verdicts["silent", False])
