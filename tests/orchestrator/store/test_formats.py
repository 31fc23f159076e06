"""Runs and baselines of format 1, as 38e672c stored them, and what format 2 adds."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT, arena, figures, run, trials_of, write
from support.live import KEY, completion, gateway, post, provider, recorded

from arena.cli import main
from arena.compare.baseline_file import read_baseline
from arena.errors import InputError
from arena.frameworks import load_framework
from arena.report.writers.formats import WRITERS
from arena.store import create_run, read_run

OLD = Path(__file__).parent / "format1"
RUNS = {name: OLD / name for name in ("mock", "live", "wrapped")} | {
    "smollm2": ROOT / "results/recordings/smollm2"
}
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}


def command(*arguments, expect=0):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.output


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rows_of(folder, query):
    with contextlib.closing(
        sqlite3.connect(f"file:{folder}/trials.sqlite?immutable=1", uri=True)
    ) as database:
        return [value for (value,) in database.execute(query)]


@pytest.fixture
def old(request, tmp_path):
    """A copy of a run of format 1, which the test must leave as it is."""
    folder = shutil.copytree(RUNS[request.param], tmp_path / request.param)
    before = files_of(folder)
    assert json.loads(before["manifest.json"])["format_version"] == 1
    yield folder
    assert files_of(folder) == before


def of_runs(*names):
    return pytest.mark.parametrize("old", names or RUNS, indirect=True)


@of_runs()
def test_it_opens_whole(old):
    with read_run(old) as store:
        assert store.manifest.kind == ("traffic" if old.name == "wrapped" else "trials")
        scores, exchanges = list(store.scores()), list(store.exchanges())
        assert [each for score in scores for each in store.evidence(score)[0].exchanges] == exchanges
    assert [score.outcome for score in scores] == rows_of(old, "SELECT outcome FROM trials ORDER BY id")
    stored = rows_of(old, "SELECT exchange FROM exchanges ORDER BY trial, position")
    assert stored
    for exchange, row in zip(exchanges, stored, strict=True):
        assert exchange.request in row and exchange.response in row
        assert (exchange.method, exchange.path, exchange.query) == ("POST", PATHS[exchange.protocol], "")


@of_runs()
@pytest.mark.parametrize("form", WRITERS)
def test_it_is_reported_in_every_format(old, form):
    with read_run(old) as store:
        [first, *_] = store.arenas
    assert first.name in command("report", old, f"--format={form}").lower()


@of_runs()
def test_rescoring_it_gives_the_stored_outcomes(old):
    stored, again = trials_of(old), trials_of(old, "--rescore")
    for name in ("item", "outcome", "llm_calls", "accepted_faulty_call"):
        assert [trial[name] for trial in again] == [trial[name] for trial in stored]


@of_runs("mock", "live", "wrapped")
def test_it_compares_with_its_old_baseline_and_with_a_new_one(old, tmp_path):
    new = write(tmp_path / "new.json", command("report", old, "--format=json"))
    baseline = OLD / f"{old.name}.json"
    assert figures(json.loads(baseline.read_text())["trials"]) == figures(trials_of(old))
    assert json.loads(new.read_text())["manifest"]["format_version"] == 2
    for sides in ((baseline, old), (old, baseline), (baseline, new), (new, old)):
        assert json.loads(command("compare", *sides, "--format=json"))["changes"] == []
    read = read_baseline(baseline)
    assert read.manifest.is_traffic == (old.name == "wrapped")
    assert all(read.outline(trial) for trial in read.trials if trial.attempts)


@of_runs("mock", "live", "smollm2")
def test_it_replays(old, tmp_path):
    replay = run(tmp_path / "replay", options=["--mode=replay", f"--from={old}"])
    expected = [trial for trial in trials_of(old) if trial["framework"] == "vanilla"]
    assert figures(replay.trials) == figures(expected)
    assert {(each.protocol, each.path) for each in recorded(replay.folder)} <= PATHS.items()


@of_runs("wrapped")
def test_its_wrapped_program_replays_and_compares(old, tmp_path):
    options = ["--mode=replay", f"--from={old}", f"--out={tmp_path / 'replay'}"]
    assert arena("wrap", *options, "--", sys.executable, OLD / "client.py").stdout == "It is 10063.\n"
    for side in (old, OLD / "wrapped.json"):
        assert json.loads(command("compare", side, tmp_path / "replay", "--format=json"))["changes"] == []


@of_runs("mock")
def test_resuming_it_is_refused(old):
    assert "an earlier wirearena started it" in command("run", "--resume", old, expect=2)


def test_an_accepted_call_is_read_from_its_note():
    with read_run(OLD / "mock") as store:
        for scores in (store.scores(), read_baseline(OLD / "mock.json").trials):
            found = {(score.item, score.accepted_faulty_call) for score in scores}
            assert found == {("res-01", False), ("res-09", True)}


def test_patterns_for_raw_json_become_those_of_today(tmp_path):
    raw = [r'OS Version: [^\\"]+', 'x-anthropic-billing-header: [^"]+', r'(?<=_id\\":\\")[0-9a-f-]{36,64}']
    baseline = json.loads((OLD / "mock.json").read_text())
    baseline["manifest"]["frameworks"]["vanilla"]["declaration"]["volatile"] = [*raw, r"Mine: \w+"]
    folder = shutil.copytree(OLD / "mock", tmp_path / "run")
    write(folder / "manifest.json", json.dumps(baseline["manifest"]))
    with read_run(folder) as store:
        *migrated, other = patterns = store.manifest.volatile("vanilla")
    assert len(set(migrated) & set(load_framework("claude_agent_sdk").declaration.volatile)) == 3
    assert other == r"Mine: \w+"
    assert (
        read_baseline(write(tmp_path / "a.json", json.dumps(baseline))).manifest.volatile("vanilla")
        == patterns
    )


def test_a_baseline_of_a_newer_format_says_so_whatever_it_holds(tmp_path):
    with pytest.raises(InputError, match="newer than this"):
        read_baseline(write(tmp_path / "a.json", '{"manifest": {"format_version": 3}, "trials": 1}'))


# Each leaves a run whose committed trials are four, the last of them a copy with another repeat.
_MOVE = "UPDATE trials SET repeat = 7, score = json_set(score, '$.repeat', 7) WHERE id = 4"
_SPILL = [
    "PRAGMA cache_size=1",
    "BEGIN",
    "DELETE FROM trials",
    "UPDATE exchanges SET exchange = zeroblob(99999)",
]
ENDINGS = {
    "closed": ([_MOVE], None),
    "a WAL": (["PRAGMA journal_mode=WAL", _MOVE, *_SPILL], None),
    "a WAL without its index": (["PRAGMA journal_mode=WAL", _MOVE], "trials.sqlite-shm"),
    "an empty WAL": ([_MOVE, "PRAGMA journal_mode=WAL", "SELECT * FROM trials"], None),
    "WAL mode alone": ([_MOVE, "PRAGMA journal_mode=WAL"], None),
    "half a commit": ([_MOVE, *_SPILL], None),
}
_KILLED_WRITER = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
for statement in sys.argv[2:]:
    database.execute(statement).fetchall()
os._exit(0)
"""


@contextlib.contextmanager
def read_only(folder):
    for path in [*folder.iterdir(), folder]:
        path.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        with pytest.raises(PermissionError):
            (folder / "probe").touch()
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("access", [contextlib.nullcontext, read_only])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_killed_run_opens_with_all_that_was_committed_and_stays_as_it_is(ending, access):
    statements, lost = ENDINGS[ending]
    with tempfile.TemporaryDirectory() as name:  # which another user can reach, unlike pytest's
        folder = shutil.copytree(OLD / "mock", Path(name), dirs_exist_ok=True)
        subprocess.run(
            [sys.executable, "-c", _KILLED_WRITER, folder / "trials.sqlite", *statements], check=True
        )
        if lost:
            (folder / lost).unlink()
        before = files_of(folder)
        with access(folder), read_run(folder) as store:
            scores = list(store.scores())
            exchanges = [each for score in scores for each in store.evidence(score)[0].exchanges]
        assert [score.repeat == 7 for score in scores] == [False, False, False, True]
        assert exchanges == recorded(OLD / "mock")
        assert files_of(folder) == before


def test_a_reader_follows_a_run_that_is_being_written(tmp_path):
    with read_run(OLD / "mock") as old, create_run(tmp_path, old.manifest, old.arenas) as new:
        for count, score in enumerate(list(old.scores())[:2], 1):
            new.add(score, *old.evidence(score))
            assert len(json.loads(arena("report", tmp_path, "--format=json").stdout)["trials"]) == count


def test_an_exchange_keeps_its_url_without_keys(tmp_path):
    query = f"?api-version=2024-10-21&key=abc&%74oken=x%2By&echo={KEY}&flag"
    with provider(completion()) as stand_in, gateway(tmp_path / "live", "live", upstream=stand_in.url) as url:
        assert post(url, query=query, headers={"authorization": f"Bearer {KEY}"}).status == 200
    with gateway(tmp_path / "replay", "replay", recording=tmp_path / "live") as url:
        assert post(url.removesuffix("/v1"), query="?beta=true").status == 200
    masked = f"api-version=2024-10-21&key=***&%74oken=*****&echo={'*' * len(KEY)}&flag"
    assert [
        (e.method, e.path, e.query) for name in ("live", "replay") for e in recorded(tmp_path / name)
    ] == [
        ("POST", "/v1/chat/completions", masked),
        ("POST", "/chat/completions", "beta=true"),
    ]


_USE_THE_DIMENSION = """
import sys
from pathlib import Path
from msgspec.structs import replace
from arena.compare.baseline_file import read_baseline
from arena.compare.sides import open_side
from arena.guide import __file__ as guide
from arena.report.run_report import RunReport
from arena.report.summary import summarise
from arena.report.writers.baseline import write_baseline
from arena.store import reopen_run

*sides, extended, baseline = map(Path, sys.argv[1:])
for path in [*sides, extended, Path(guide).parent / "reference"]:
    with open_side(path) as side:
        assert {score.delivery for score in side.scores} == {"functions"}, path
        assert not side.keeps_requests or all(map(side.outline, side.scores)), path
with reopen_run(extended) as store:
    first, *_, last = stored = list(store.scores())
    assert store.finished() == {score.key for score in stored}
    twin = replace(first, delivery="mcp")
    store.add(twin, *store.evidence(last))
    store.manifest.entries.append(twin.entry)
    store.save_manifest()
    assert store.evidence(twin) == store.evidence(last) != store.evidence(first)
    assert {score.key for score in summarise(RunReport(store), False).scores} == store.finished()
    assert len(store.finished()) == len(stored) + 1
    with baseline.open("w") as file:
        write_baseline(RunReport(store), file)
written = read_baseline(baseline)
assert written.outline(twin) == written.outline(last) != written.outline(first)
"""


def test_a_key_can_gain_a_dimension(tmp_path):
    """With the field added to a copy of the source, all that was stored without it still opens."""
    source = shutil.copytree(ROOT / "orchestrator/arena", tmp_path / "source/arena")
    keys, field = source / "records/keys.py", '    profile: str = "shipped"\n'
    keys.write_text(keys.read_text().replace(field, f'{field}    delivery: str = "functions"\n'))
    new = tmp_path / "run"
    with read_run(OLD / "mock") as old, create_run(new, old.manifest, old.arenas) as store:
        for score in old.scores():
            store.add(score, *old.evidence(score))
    baseline = write(tmp_path / "new.json", command("report", new, "--format=json"))
    sides = [OLD / "mock", OLD / "mock.json", baseline, new, tmp_path / "extended.json"]
    subprocess.run([sys.executable, "-c", _USE_THE_DIMENSION, *sides], cwd=source.parent, check=True)
    assert "written by a newer wirearena" in command("report", new, expect=2)
