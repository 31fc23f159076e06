"""The committed results, and the docs that are drawn from them."""

import json
import re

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
    assert dollars == sorted(dollars)
    assert advice["ruled_out"]
    assert {hazard["arena"] for each in advice["qualified"] for hazard in each["hazards"]} <= set(
        built_in_names()
    )
