"""The same behaviour gets the same word, whichever adapter and arena shows it."""

import pytest
from support import assert_ends, framework_folder, run, write

from arena.report.headline import Headline, behaviours
from arena.report.headline.tables import headline_tables
from arena.store import read_run

ADAPTERS = {
    "drops_the_flag": "return vanilla.run(agent, job).text",
    # As a framework does that never raises.
    "returns_errors": """
        from arena_worker.job import Answer
        try:
            return vanilla.run(agent, job)
        except OSError as error:
            return Answer(str(error), flag="status=ERROR")
        """,
    "keeps_the_rest": """
        history = [{"role": "user", "content": job.input}]
        if (first := vanilla.complete(job, history)).is_cut and not first.calls:
            history += [{"role": "assistant", "content": first.text}, {"role": "user", "content": "Go on."}]
            return vanilla.complete(job, history).text
        """,
    "runs_on_defaults": """
        usual = vars(vanilla).setdefault("usual", vanilla.run_call)
        vanilla.run_call = lambda tools, name, text: usual(tools, name, text if text[-1] == "}" else "{}")
        """,
}
ITEMS = [*(item for _, item in behaviours.CUT_CALL.items), "odd-text-length", "net-400", "net-429-once"]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    adapters = [framework_folder(folder / name, code) for name, code in ADAPTERS.items()]
    return run(folder / "run", frameworks=["vanilla", *adapters], items=ITEMS, expect=None)


@pytest.mark.parametrize(
    ("adapter", "item", "outcome", "cause", "reaction"),
    [
        ("vanilla", "odd-text-length", "flagged", "finish_reason=length", "flagged"),
        ("drops_the_flag", "odd-text-length", "silent", "as if the reply had not been cut", "unmarked"),
        ("keeps_the_rest", "odd-text-length", "silent", "only the rest", "keeps only the last part"),
        ("returns_errors", "net-400", "passed", None, None),
        ("returns_errors", "net-429-once", "flagged", "status=ERROR", None),
        ("runs_on_defaults", "odd-call-optional", "failed", "from a call that was cut short", None),
    ],
)
def test_label(done, adapter, item, outcome, cause, reaction):
    trial = done.trial(item, framework=adapter)
    assert_ends(trial, outcome, cause)
    assert trial["reaction"] == reaction


def test_a_wait_past_the_deadline_is_slow_and_not_lost(tmp_path):
    text = "{name: a, instructions: Hi., items: [{id: b, input: Hi., script: [{hang: true}, {say: Hi.}]}]}"
    ended = run(tmp_path / "run", arenas=[write(tmp_path / "a.yaml", text)], options=["--deadline=1"])
    assert_ends(ended.trial("b"), "slow", "still waiting for the provider")


def test_the_headline_puts_it_in_words(done):
    with read_run(done.folder) as store:
        [table] = headline_tables(Headline(store.manifest, list(store.scores())))
    words = {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}
    assert words["vanilla"]["runs a cut call"] == "no"
    assert words["runs_on_defaults"]["runs a cut call"] == "if no argument is required"
    assert words["drops_the_flag"]["a cut answer"] == "unmarked"
    assert "passed" not in table.columns
