"""The committed results, and the docs that are drawn from them."""

import json
import re
from itertools import pairwise

from scripts.publish.docs import generated_files
from support import ROOT
from support.reports import arena

from arena.arenas.builtin import built_in_names
from arena.guide import REFERENCE
from arena.report.summary import read_summary


def test_the_docs_tables_and_picture_are_those_of_the_results():
    files, problems = generated_files(read_summary(ROOT / "results"), ROOT)
    assert problems == []
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert stale == [], "`make docs` redraws them."


def test_the_package_ships_the_results_with_no_path_of_a_machine():
    for name in ("manifest.json", "summary.json"):
        text = (REFERENCE / name).read_text("utf-8")
        assert text == (ROOT / "results" / name).read_text("utf-8")
        assert not re.search(r"(?<![\w.])/(home|root|Users|tmp|var|work)/|127\.0\.0\.1", text)


def test_the_guide_answers_with_no_run():
    advice = json.loads(arena("guide", "--survive-crash", "--roles=3", "--format=json").stdout)
    dollars = [candidate["projection"]["dollars_a_month"] for candidate in advice["qualified"]]
    assert len(dollars) > 1
    ranks = [candidate["rank"] for candidate in advice["qualified"]]
    assert ranks == sorted(ranks)
    assert all(later > earlier / 1.05 for earlier, later in pairwise(dollars))
    assert advice["ruled_out"]
    assert {hazard["arena"] for each in advice["qualified"] for hazard in each["hazards"]} <= set(
        built_in_names()
    )


def advice(*needs):
    return json.loads(arena("guide", "--format=json", *needs).stdout)


def test_a_model_is_priced_on_its_own_protocol():
    usual, claude = advice(), advice("--model=claude-sonnet-4-5")
    assert {each["projection"]["protocol"] for each in usual["qualified"]} == {"chat", "responses"}
    assert {each["projection"]["protocol"] for each in claude["qualified"]} == {"messages"}
    assert "claude_agent_sdk" in usual["ruled_out"]
    assert "openai_agents" in claude["ruled_out"]


def test_needs_that_are_met_apart_may_not_be_met_together():
    assert all("pydantic_ai" not in advice(need)["ruled_out"] for need in ("--pause", "--roles=3"))
    assert "together" in advice("--pause", "--roles=3")["ruled_out"]["pydantic_ai"][0]


def test_an_item_that_cannot_be_run_is_not_met():
    assert "cannot run" in advice("--pass=side_effects")["ruled_out"]["crewai"][0]


def test_the_blocker_is_what_no_cure_removes():
    [reason] = advice("--pass=streaming")["ruled_out"]["strands"]
    assert "stream-one-index, even with --profile hardened" in reason


def test_the_guide_fits_on_a_screen():
    assert len(arena("guide").stdout.splitlines()) <= 40
