"""The tables of cures, cache and trimming, made from real runs."""

import pytest
from support import run, write

from arena.report.run_report import RunReport
from arena.store import read_run

# A page is 1,000 tokens: each "the" and each line break is one.
PAGES = """\
name: pages
instructions: Read.
tools:
  - {name: read, description: Read a page., results: [{return: the, times: 500}]}
cache: {minimum: 1500, step: 1000, read_price: 0.1, write_price: 1.25}
tables: [cache, trimming, cures]
hardened: true
items:
  - id: four-pages
    input: Read on.
    trim: true
    script:
      - {call: {tool: read}, times: 4}
      - say: Done.
    checks:
      - keeps_input: true
"""
MISHAPS = """\
name: mishaps
instructions: Pay.
tools:
  - {name: pay, description: Pay., once: true, results: [{raise: The receipt was lost.}]}
tables: [cures]
hardened: true
items:
  - id: net-429-once
    input: Hello.
    script: [{error: {status: 429}}, {say: Hello.}]
  - id: undeclared
    input: Hello.
    script: [{say: Hello there., cut: length}, {say: Hello there.}]
  - id: effect
    input: Pay.
    script: [{call: {tool: pay}}, {say: It may be paid.}]
"""
ADAPTERS = ["retries_tools", "is_worse_hardened", "stamps_its_instructions", "trims_inside_a_turn"]


@pytest.fixture(scope="module")
def trials(wrong_adapter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    arenas = [write(folder / "pages.yaml", PAGES), write(folder / "mishaps.yaml", MISHAPS)]
    frameworks = ["vanilla", *map(wrong_adapter, ADAPTERS)]
    return run(
        folder / "run", frameworks=frameworks, arenas=arenas, options=["--profile=all", "--profile=cures"]
    )


@pytest.fixture(scope="module")
def rows(trials):
    """Gives the rows of one entry in one table, without its label."""
    with read_run(trials.folder) as store:
        tables = {table.title: table.rows for table in RunReport(store).tables()}
    return lambda title, label: [row[1:] for row in tables[title] if row[0] == label]


def tokens(trials, framework, variant="default"):
    trial = trials.trial("four-pages", framework=framework, variant=variant, profile="shipped")
    return trial["prompt_tokens"]


def test_cures_name_the_declared_setting(rows):
    assert rows("mishaps: cures", "vanilla") == [
        ["net-429-once", "loud error", "send the request again after a passing error"],
        ["undeclared", "flagged answer", "the hardened profile"],
    ]


def test_losses_rank_by_harm_and_one_that_stays_is_not_cured(rows):
    ranked = rows("mishaps: cures", "retries_tools")
    assert [harm for _, harm, _ in ranked] == ["wrong effect", "loud error", "flagged answer"]
    assert ranked[0] == ["effect", "wrong effect", "not cured"]


def test_a_declared_cure_that_the_run_does_not_prove_is_not_named(rows):
    assert {item: remedy for item, _, remedy in rows("mishaps: cures", "is_worse_hardened")} == {
        "undeclared": "not cured; now a loud error",
        "net-429-once": "not cured",
        "effect": "lost only when hardened",
    }


def test_the_cache_serves_whole_steps_of_the_request_before(trials, rows):
    # The five requests hold 0 to 4 pages and a little more, so they repeat 0, 0, 1, 2 and 3 pages.
    # One page is under the minimum.
    total, cached = tokens(trials, "vanilla"), 2_000 + 3_000
    assert 10_000 < total < 10_500
    billed = cached * 0.1 + (total - cached) * 1.25
    assert rows("pages: what a cache would serve", "vanilla") == [
        [f"{total:,}", f"{cached / total:.0%}", f"{billed:,.0f}", "-"]
    ]


def test_a_changing_system_prompt_leaves_nothing_to_serve(trials, rows):
    total = tokens(trials, "stamps_its_instructions")
    assert rows("pages: what a cache would serve", "stamps_its_instructions") == [
        [f"{total:,}", "0%", f"{total * 1.25:,.0f}", "four-pages: request 2 changes the system prompt"]
    ]


def test_trimming_is_held_against_the_same_framework_untrimmed(trials, rows):
    # Three pages fit the baseline's budget, so it sends 0 + 1 + 2 + 3 + 3 pages in place of 10.
    whole, trimmed = tokens(trials, "vanilla"), tokens(trials, "vanilla", "trimming")
    assert 1_000 < whole - trimmed < 1_050
    assert rows("pages: trimming", "vanilla (trimming)") == [
        ["four-pages", f"{trimmed:,}", "10%", "keeps the question and a valid history"]
    ]


def test_trimming_that_breaks_the_run_has_saved_nothing(rows):
    [[_, _, saved, what_happens]] = rows("pages: trimming", "trims_inside_a_turn (trimming)")
    assert saved == "-"
    assert "a request that the provider rejects" in what_happens
