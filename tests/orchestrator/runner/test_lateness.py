"""Our own lateness is not charged to a framework."""

import pytest
from support import framework_folder, run

from arena.findings.recovery.transport import attempts_of
from arena.scoring.timeouts import mistimed_waits
from arena.store import read_run
from arena_gateway.capture import Exchange


def exchange(started, duration, kind="fault", status=None, stated=None):
    headers = {"x-stainless-read-timeout": stated} if stated else {}
    timing = {"started": started, "duration": duration}
    return Exchange(protocol="chat", kind=kind, request=b"", status=status, request_headers=headers, **timing)


@pytest.mark.parametrize(
    ("hang", "missed"),
    [
        (exchange(0, 20, stated="4.0"), []),
        (exchange(0, 20, stated="600"), [20]),
        (exchange(0, 4.1, stated="600"), []),  # a layer above the client keeps the time
        (exchange(0, 1), [1]),
        (exchange(29, 1), []),  # the deadline ended it
        (exchange(0, 30), [30]),
    ],
)
def test_the_wire_goes_before_the_clock(hang, missed):
    assert mistimed_waits([hang], timeout=4, deadline=30) == missed


def test_a_worker_that_is_held_up_once_breaks_no_invariant(tmp_path):
    mark = tmp_path / "held"
    pause = "subprocess.Popen(['sh', '-c', 'sleep 0.5; kill -STOP $PPID; sleep 3; kill -CONT $PPID'])"
    held = framework_folder(tmp_path / "busy", f"os.path.exists('{mark}') or (os.mkdir('{mark}'), {pause})")
    done = run(tmp_path / "run", frameworks=[held], arenas=["invariants"], items=["inv-timeout-1s"])
    assert mark.exists() and done.trials[0]["breaches"] == []


def test_a_wait_is_the_sleep_that_was_asked_for():
    exchanges = [exchange(1, 0.5, status=429), exchange(9, 0.5, status=429), exchange(12, 0, "turn", 200)]

    def waits(sleeps):
        return [(each.started, each.wait, each.by_clock) for each in attempts_of(exchanges, sleeps)[1:]]

    assert waits([0.5, 1]) == [(1, 0.5, False), (2.5, 1, False)]
    for others in ([], [0.5, 0.5, 1], [0.5, 10]):  # which cannot be the waits
        assert waits(others) == [(8, 7.5, True), (11, 2.5, True)]


def test_a_worker_notes_its_sleeps(tmp_path):
    sleeps = (
        "import asyncio; time.sleep(0.125); time.sleep(0); time.sleep(60); asyncio.run(asyncio.sleep(0.25))"
    )
    sleeper = framework_folder(tmp_path / "sleeper", sleeps)
    done = run(tmp_path / "run", frameworks=[sleeper], arenas=["tool_use"], items=["tool-01"])
    with read_run(done.folder) as store:
        [[leg]] = [store.evidence(score)[1] for score in store.scores()]
    assert (leg.sleeps, leg.skipped_sleeps) == ([0.125, 0, 0.25], [60])
