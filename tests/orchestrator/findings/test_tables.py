"""The tables, made from real runs and held against figures that are worked out another way."""

from dataclasses import replace

import msgspec
import pytest
from support import run

from arena.findings import TABLES, tables_of
from arena.findings.results import without_variant
from arena.findings.table import Row, item_column
from arena.report.page.grids import linked_grid
from arena.report.page.links import Links
from arena.report.run_report import RunReport
from arena.store import read_run

ITEMS = (
    "roles-1 roles-2 roles-3 unused-1 forward-1 forward-8 team-01 record-01 bad-not-json rag-01 rag-10 "
    "approval-01 durable-01 guard-01 batch-good batch-malformed net-400 usage-pause growth-short"
)


def cells_of(report):
    return {
        (table.title, row[0]): dict(zip(table.columns, row, strict=True))
        for table in report.tables()
        for row in table.rows
    }


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    options = ["--protocol=all", "--repeat=2"]
    return run(tmp_path_factory.mktemp("run"), items=ITEMS.split(), options=options)


@pytest.fixture(scope="module")
def report(baseline):
    with read_run(baseline.folder) as store:
        yield RunReport(store)


@pytest.fixture(scope="module")
def cells(report):
    return cells_of(report)


def tokens(baseline, item, variant):
    return baseline.trial(item, variant=variant, protocol="chat", repeat=0)["prompt_tokens"]


def test_a_pipeline_is_held_against_one_agent(baseline, cells):
    row = cells["multi_agent: cost of each mechanism", "vanilla (pipeline)"]
    ratio = tokens(baseline, "team-01", "pipeline") / tokens(baseline, "team-01", "default")
    assert (row["passed"], row["calls ratio"], row["prompt ratio"]) == ("2/2", "2.00", f"{ratio:.2f}")


def test_the_law_of_a_pipeline(cells):
    row = cells["delegation: a chain of N roles", "vanilla (pipeline, messages)"]
    assert (row["calls"], row["law"]) == ("2 3 4", "N+1")


def test_forwarding_is_net_of_one_agent(baseline, cells):
    small, large = (
        tokens(baseline, item, "pipeline") - tokens(baseline, item, "default")
        for item in ("forward-1", "forward-8")
    )
    row = cells["delegation: forwarding 1,000 characters", "vanilla (pipeline)"]
    assert row["net"] == f"{(large - small) / (1023 - 127) * 1000:+.0f}"


def test_each_protocol_is_read(cells):
    for label in ("vanilla", "vanilla (responses)", "vanilla (messages)"):
        assert cells["growth: growth-short", label]["history"] == "kept whole"
        assert cells["batch: what the model hears", label]["batch-good"] == "both"
        assert "format" in cells["structured_output: prompted and native", label]["schema sent as"]


def test_the_unsupported_are_named_once_with_their_reason(cells):
    places = [title for title, label in cells if "(handoff)" in label and title.startswith("multi_agent")]
    assert places == ["multi_agent: unsupported"]
    assert cells["batch: unsupported", "vanilla (messages)"]["items"] == "batch-malformed"


def check_against_trials(table, results):
    """Each row names the entry that it is about, and counts its passes. Returns how many counts it saw."""
    items, counts = {item.id for item in results.items}, 0
    assert {subject.item for subject in table.column_subjects.values()} <= {None, *items}, table.title
    for row, subject in table.rows_with_subjects():
        cells = dict(zip(table.columns, row, strict=True))
        assert subject.item in {None, *items}, table.title
        if subject.entry:
            assert cells["framework"] == results.label(subject.entry), table.title
        if subject.entry and "passed" in cells:
            own = [score for score in results.by_entry[subject.entry] if subject.item in (None, score.item)]
            outcomes = [score.outcome for score in own if score.outcome != "unsupported"]
            assert cells["passed"] == f"{outcomes.count('passed')}/{len(outcomes)}", table.title
            counts += 1
    return counts


def test_any_one_trial_will_do(report):
    counts = 0
    for results in report.arenas:
        for entry, scores in results.by_entry.items():
            for score in scores[::2]:
                alone = replace(results, by_entry={entry: [score]})
                tables = tables_of(alone)
                named = {subject.entry for table in tables for subject in table.row_subjects}
                assert entry in named and named <= {entry, without_variant(entry), None}
                counts += sum(check_against_trials(table, alone) for table in tables)
    assert counts


@pytest.mark.parametrize("name", sorted(set(TABLES) - {"traffic", "wire"}))
def test_any_arena_may_name_any_table(report, name):
    tables = [(table, results) for results in report.arenas for table in TABLES[name](results)]
    for table, results in tables:
        assert len(table.row_subjects) == len(table.rows), table.title
        check_against_trials(table, results)
    # This run has no hardened or trimming entry and no turns, and may have no loss.
    assert any(table.rows for table, _ in tables) or name in ("cures", "trimming", "turns", "losses")


@pytest.mark.parametrize("name", ["traffic", "wire"])
def test_any_arena_may_name_a_table_of_traffic(report, name):
    for results in report.arenas:
        tables = TABLES[name](results)
        assert any(table.rows for table in tables)
        for table in tables:
            check_against_trials(table, results)


def test_an_accepted_call_is_marked_by_its_score_and_not_by_a_note(report):
    [results] = [results for results in report.arenas if results.arena.name == "batch"]
    entry, (score, *_) = next(iter(results.by_entry.items()))

    def marks(**changes):
        alone = replace(results, by_entry={entry: [msgspec.structs.replace(score, **changes)]})
        return [TABLES[name](alone)[0].rows[0][1] for name in ("matrix", "batch")]

    assert marks(accepted_faulty_call=True) == ["P*", "both*"]
    assert marks(notes=["accepted: a word that means nothing here"]) == ["P", "both"]


def test_items_are_grouped_by_their_kind_or_else_their_whole_title(report):
    [results] = [results for results in report.arenas if results.arena.name == "rag"]
    first, second = results.items

    def kinds(*changes):
        items = [item.model_copy(update=each) for item, each in zip((first, second), changes, strict=True)]
        [table] = TABLES["kinds"](replace(results, arena=results.arena.model_copy(update={"items": items})))
        return table.columns[1::2]

    assert kinds({"title": "Hops: one"}, {"title": "Hops: two"}) == ["hops: one", "hops: two"]
    assert kinds({"kind": "Hops"}, {"kind": "Hops"}) == ["hops"]


def test_a_cell_links_to_its_subject_whatever_the_table_says(report):
    [results] = [results for results in report.arenas if results.arena.name == "rag"]
    (entry, other, *_), (item, decoy) = results.by_entry, results.items
    links = Links(report)
    columns, cells = [decoy.id, item_column(item.id, "first")], [results.label(other), "x"]
    [row] = linked_grid(results.table(decoy.id, columns, [Row(entry, cells)]), links, results).rows
    whole = links.to([entry], "rag")
    assert [cell.link for cell in row] == [whole, whole, links.to([entry], "rag", [item.id])]


@pytest.mark.frameworks
def test_real_frameworks(tmp_path):
    items = ["net-429-thrice", "roles-1", "roles-2", "roles-3", "unused-1", "usage-pause", "bad-wrong-type"]
    run(tmp_path, frameworks=["pydantic_ai", "smolagents"], items=items)
    with read_run(tmp_path) as store:
        cells = cells_of(RunReport(store))
    assert cells["transport: waits", "pydantic_ai"]["retried by"] == "client"
    assert cells["transport: waits", "smolagents"]["retried by"] == "client, framework"
    assert cells["transport: waits", "smolagents"]["429-thrice"].endswith(")")
    assert cells["delegation: a chain of N roles", "smolagents (subagent)"]["law"] == "2N"
    assert (
        int(cells["delegation: a delegate that is never used", "smolagents (subagent)"]["first: tokens"]) > 0
    )
    assert cells["accounting: reported usage", "pydantic_ai"]["usage-pause"] == "exact by leg"
    handling = cells["bad_records: what becomes of each", "pydantic_ai (native_output)"]
    assert (handling["bad-wrong-type"], handling["calls"]) == ("asks again", "+1")
