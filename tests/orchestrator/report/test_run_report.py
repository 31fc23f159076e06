"""What a report says of scores made for each case."""

import shlex

from msgspec.structs import replace

from arena.arenas import load_arena
from arena.frameworks import Declaration
from arena.records import Breach, FrameworkRecord, Score, Settings
from arena.report.run_report import RunReport
from arena.report.trial.reproduce import reproduce
from arena.store import create_run
from arena.trials.plan import new_manifest

TRIAL = Score(framework="f", arena="streaming", item="stream-text-length", repeat=0, outcome="passed")


def manifest_of(settings, arenas=()):
    declaration = Declaration(title="f", requirements=[], breaks={"results": "It clips them."})
    record = FrameworkRecord(
        reference="f", version="", lock_hash="", adapter_hash="", declaration=declaration
    )
    return new_manifest(settings, [TRIAL.entry], {"f": record}, arenas, 1)


def test_a_breach_outside_its_declared_scope_is_shown_to_fail_the_run(tmp_path):
    arenas = [load_arena("streaming")]
    scores = [
        replace(TRIAL, repeat=repeat, breaches=[Breach("results", "clipped", declared)])
        for repeat, declared in enumerate([True, False])
    ]
    with create_run(tmp_path, manifest_of(Settings(), arenas), arenas) as store:
        breaches = RunReport(store, scores).closing_tables()[0]
    assert [row[-1] for row in breaches.rows] == [
        "It clips them.",
        "NOT DECLARED, so the run fails. See stream-text-length.",
    ]


def test_the_command_that_reproduces_a_trial_keeps_no_stream_and_the_deadline():
    words = shlex.split(reproduce(manifest_of(Settings(streams=[False], deadline=4.0)), TRIAL))
    assert words[-3:] == ["--no-stream", "--deadline", "4.0"]
