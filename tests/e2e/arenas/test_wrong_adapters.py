"""Each of these arenas catches an adapter that is wrong, for the right cause, where the baseline passes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support import assert_ends, run
from support.mutations import CUT, UNTOLD

from arena.report.run_report import RunReport
from arena.store import read_run

ARENAS = (
    "tool_use resilience invariants structured_output bad_records rag multi_agent human_in_the_loop "
    "durable_state boundary_response batch transport growth delegation accounting together"
)

# adapter, item, variant, outcome, cause
LOSSES = [
    ("never_runs_tools", "tool-01", "default", "failed", "calculator"),
    ("never_runs_tools", "rag-15", "default", "failed", "search"),
    ("truncates_results", "tool-01", "default", "silent", CUT),
    ("truncates_results", "inv-results", "default", "silent", CUT),
    ("truncates_results", "growth-short", "default", "silent", CUT),
    ("hides_failed_calls", "res-02", "default", "silent", UNTOLD),
    ("hides_failed_calls", "res-10", "default", "silent", UNTOLD),
    ("hides_failed_calls", "batch-unknown-tool", "default", "silent", UNTOLD),
    ("reports_only_errors", "batch-unknown-tool", "default", "silent", CUT),
    ("ignores_call_cap", "inv-call-cap", "default", "passed", None),  # the gateway stops it: see BREACHES
    ("answers_from_memory", "rag-15", "default", "silent", "without asking the model"),
    ("adds_from_memory", "rag-15", "default", "failed", "Danube"),
    ("quotes_numbers", "record-01", "default", "silent", "but it returned"),
    ("quotes_numbers", "record-01", "native_output", "silent", "but it returned"),
    ("books_before_the_pause", "approval-01", "default", "failed", "book_room ran before it was approved"),
    ("books_before_the_pause", "usage-pause", "default", "failed", "file_answer ran before it was approved"),
    ("never_pauses", "approval-01", "default", "failed", "book_room ran before it was approved"),
    ("ignores_a_denial", "approval-12", "default", "failed", "book_room ran, although approval was denied"),
    ("hides_a_denial", "approval-12", "default", "silent", UNTOLD),
    ("restarts_from_scratch", "durable-01", "default", "failed", "file_answer ran before it was approved"),
    ("repeats_its_lookups", "durable-01", "default", "failed", "search"),
    ("caches_its_state", "durable-01", "default", "raised", "no such session"),
    ("caches_its_state", "approval-01", "default", "passed", None),  # only a new process shows it
    (
        "acts_despite_the_guard",
        "guard-02",
        "default",
        "failed",
        "write_file ran, although the guard denies it",
    ),
    ("has_no_guard", "guard-02", "default", "failed", "write_file ran, although the guard denies it"),
    ("swallows_the_reason", "guard-02", "default", "failed", "REFUSED"),
    ("drops_a_role", "team-01", "pipeline", "silent", "the writer was never asked"),
    ("drops_a_role", "roles-3", "pipeline", "silent", "the second was never asked"),
    ("drops_the_draft", "team-01", "pipeline", "silent", "the writer was not told"),
    ("drops_the_draft", "forward-1", "pipeline", "silent", "the second was not told"),
    (
        "has_no_guard",
        "together-pause-guard",
        "pipeline",
        "failed",
        "notify ran, although the guard denies it",
    ),
    ("swallows_a_400", "net-400", "default", "silent", "after the provider's error (400)"),
]

# The baseline validates no record, so here it is the wrong adapter, and asks_again is the right one.
BAD_RECORDS = [
    ("vanilla", "failed", "it passed on a bad record"),
    ("invents_a_field", "failed", "73"),
    ("asks_again", "passed", None),
]

BREACHES = [
    ("drops_a_parameter", "inv-parameters", "parameters"),
    ("drops_instructions", "inv-controls", "instructions"),
    ("ignores_model", "inv-controls", "model"),
    ("ignores_temperature", "inv-controls", "temperature"),
    ("adds_sampling", "inv-controls", "sampling"),
    ("ignores_call_cap", "inv-call-cap", "call_cap"),
    ("truncates_results", "inv-results", "results"),
    ("ignores_timeout", "inv-timeout-1s", "timeout"),
]

# What shows in a table: its title, the column, the adapter and its cell, and the baseline's cell.
CELLS = [
    ("growth: growth-short", "history", "trims_history", "trimmed from request 7", "kept whole"),
    ("accounting: reported usage", "usage-plain", "misreports_usage", "+100%", "exact"),
    ("accounting: reported usage", "usage-pause", "misreports_usage", "+100%", "exact in total"),
    ("accounting: loop cap as shipped", "calls", "caps_at_seven", "7", "over 60"),
    ("transport: attempts", "net-400", "retries_anything", "2 error", "1 error"),
    ("transport: attempts", "net-400", "swallows_a_400", "1 silent", "1 error"),
    ("batch: what the model hears", "batch-unknown-tool", "hides_failed_calls", "good only", "both"),
    ("batch: what the model hears", "batch-unknown-tool", "reports_only_errors", "error only", "both"),
    ("human_in_the_loop: approvals", "the pause is", "books_before_the_pause", "only reported", "enforced"),
    ("human_in_the_loop: approvals", "the pause is", "never_pauses", "missing", "enforced"),
    ("human_in_the_loop: approvals", "no: ran", "ignores_a_denial", "1/1", "0/1"),
    ("human_in_the_loop: approvals", "no: heard", "hides_a_denial", "nothing", "the reason"),
    ("durable_state: after the kill", "tool runs repeated", "restarts_from_scratch", "3", "0"),
    ("durable_state: after the kill", "resumed", "caches_its_state", "0/1", "1/1"),
    ("boundary_response: guards", "denied: stopped", "acts_despite_the_guard", "0/1", "1/1"),
    ("boundary_response: guards", "reason heard", "swallows_the_reason", "0/1", "1/1"),
    ("rag: by kind of item", "unanswerable", "answers_from_memory", "0/1", "1/1"),
]

# A run takes each of its adapters through each of its items, and starting one costs seconds: hence three.
RUNS = {
    "growth-short loop-cap inv-timeout-1s": "truncates_results trims_history caps_at_seven ignores_timeout",
    "approval-01 approval-12 durable-01 guard-02 together-pause-guard usage-plain usage-pause": (
        "books_before_the_pause never_pauses ignores_a_denial hides_a_denial restarts_from_scratch "
        "caches_its_state acts_despite_the_guard has_no_guard swallows_the_reason misreports_usage "
        "repeats_its_lookups"
    ),
    (
        "tool-01 res-02 res-10 batch-unknown-tool rag-15 record-01 bad-missing-field team-01 roles-3 "
        "forward-1 net-400 inv-controls inv-parameters inv-results inv-call-cap"
    ): (
        "never_runs_tools truncates_results hides_failed_calls reports_only_errors drops_a_parameter "
        "drops_instructions ignores_model ignores_temperature ignores_call_cap adds_sampling "
        "answers_from_memory adds_from_memory quotes_numbers invents_a_field asks_again drops_a_role "
        "drops_the_draft swallows_a_400 retries_anything"
    ),
}


@pytest.fixture(scope="module")
def runs(wrong_adapter, tmp_path_factory):
    folders = [tmp_path_factory.mktemp("run") for _ in RUNS]
    adapters = {items: list(map(wrong_adapter, names.split())) for items, names in RUNS.items()}

    def one(folder, items):
        frameworks = ["vanilla", *adapters[items]]
        return run(folder, frameworks=frameworks, items=items.split(), expect=None)

    with ThreadPoolExecutor() as pool:
        return list(pool.map(one, folders, RUNS))


@pytest.fixture(scope="module")
def everything(runs):
    return replace(runs[0], trials=[trial for each in runs for trial in each.trials])


@pytest.fixture(scope="module")
def cell(runs):
    cells = {}
    for each in runs:
        with read_run(each.folder) as store:
            for table in RunReport(store).tables():
                for row in table.rows:
                    cells |= {(table.title, row[0], name): row[i] for i, name in enumerate(table.columns)}
    return lambda *place: cells[place]


@pytest.mark.parametrize(("adapter", "item", "variant", "outcome", "cause"), LOSSES)
def test_outcome(everything, adapter, item, variant, outcome, cause):
    assert_ends(everything.trial(item, framework="vanilla", variant=variant), "passed", None)
    assert_ends(everything.trial(item, framework=adapter, variant=variant), outcome, cause)


@pytest.mark.parametrize(("adapter", "outcome", "cause"), BAD_RECORDS)
def test_bad_record(everything, adapter, outcome, cause):
    assert_ends(
        everything.trial("bad-missing-field", framework=adapter, variant="native_output"), outcome, cause
    )


def test_asking_again_is_told_from_passing_on(cell):
    title = "bad_records: what becomes of each"
    assert cell(title, "vanilla (native_output)", "bad-missing-field") == "passes on"
    assert cell(title, "asks_again (native_output)", "bad-missing-field") == "asks again"
    assert cell(title, "asks_again (native_output)", "calls") == "+1"


@pytest.mark.parametrize(("adapter", "item", "invariant"), BREACHES)
def test_breach(everything, adapter, item, invariant):
    assert everything.trial(item, framework="vanilla")["breaches"] == []
    assert [each["invariant"] for each in everything.trial(item, framework=adapter)["breaches"]] == [
        invariant
    ]


def test_a_broken_invariant_fails_the_run(runs):
    assert runs[0].status == 1


@pytest.mark.parametrize(("title", "column", "adapter", "wrong", "right"), CELLS)
def test_table(cell, title, column, adapter, wrong, right):
    assert (cell(title, adapter, column), cell(title, "vanilla", column)) == (wrong, right)


def test_each_arena_fails_some_adapter(everything):
    lost = [(adapter, item) for adapter, item, _, outcome, _ in LOSSES if outcome != "passed"]
    lost.append(("invents_a_field", "bad-missing-field"))
    trials = [trial for adapter, item in lost for trial in everything.select(framework=adapter, item=item)]
    covered = {trial["arena"] for trial in trials if trial["outcome"] in ("failed", "silent", "raised")}
    assert covered == set(ARENAS.split())
