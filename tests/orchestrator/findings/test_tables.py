"""The tables, made from real runs and held against figures that are worked out another way."""

from dataclasses import replace

import pytest
from support import run

from arena.findings import TABLES, tables_of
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


def test_any_one_trial_will_do(report):
    for results in report.arenas:
        for entry, scores in results.by_entry.items():
            for score in scores[::2]:
                for table in tables_of(replace(results, by_entry={entry: [score]})):
                    assert {len(row) for row in table.rows} == {len(table.columns)}, table.title


def test_any_arena_may_name_any_table(report):
    for results in report.arenas:
        for name in TABLES:
            for table in TABLES[name](results):
                assert all(len(row) == len(table.columns) for row in table.rows), table.title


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
