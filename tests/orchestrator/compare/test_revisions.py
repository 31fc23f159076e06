"""A change in how wirearena scores is no framework's regression."""

import pytest
from support import ROOT, run
from support.reports import arena, edited_baseline

OLD = ROOT / "tests/orchestrator/store/format1"


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return run(
        tmp_path_factory.mktemp("today") / "run", items=["kill-after-effect", "effect-then-400"]
    ).folder


@pytest.mark.parametrize("before", [OLD / "mock", OLD / "mock.json"])
def test_an_arena_that_was_revised_since_the_first_release_still_compares(before, tmp_path):
    after = run(tmp_path / "run", items=["res-01", "res-09"], options=["--repeat=2"])
    assert "4 paired trials" in arena("compare", before, after.folder).stdout


@pytest.mark.parametrize(("version", "runs", "status"), [(1, 2, 0), (1, 1, 1), (2, 2, 1)])
def test_a_new_verdict_is_excused_only_across_versions_and_for_the_same_behaviour(
    today, tmp_path, version, runs, status
):
    def as_passed(document):
        document["manifest"]["scoring_version"] = version
        trial = next(trial for trial in document["trials"] if trial["item"] == "kill-after-effect")
        trial.update(outcome="passed", cause=None, wrong_effect=False, tool_runs=trial["tool_runs"][:runs])

    arena("compare", edited_baseline(today, tmp_path / "before.json", as_passed), today, expect=status)
