"""SIGKILL at random moments. WIREARENA_KILLS sets how many."""

import contextlib
import http.client
import itertools
import json
import os
import random
import subprocess
import threading
import time
import urllib.request

import psutil
import pytest
from support import ARENA, arena, captures, run, stored_trials, trials_of

from arena.store import read_run

each_moment = pytest.mark.parametrize("seed", range(int(os.environ.get("WIREARENA_KILLS", 2))))
RUN = ["--runtime=local", "--framework=vanilla", "--arena=tool_use", "--arena=resilience", "--repeat=10"]
WINDOW_OF_LOSS = 1.0


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    arena("run", *RUN, "--out", folder)
    return captures(folder)


def kill_and_list_survivors(process):
    children = []
    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(process.pid).suspend()  # so that it starts no more of them
        children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    for _ in range(200):
        if not (children := list(filter(is_alive, children))):
            break
        time.sleep(0.05)
    return children


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@each_moment
def test_a_killed_run_opens_and_resumes_to_the_same_results(unbroken, tmp_path, seed):
    out, variables = tmp_path / "run", os.environ | {"TMPDIR": str(tmp_path)}
    command = [*ARENA, "run", *RUN, f"--out={out}"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=variables)
    # By progress, since the clock would put most moments in the start or past the end.
    chance = random.Random(seed)
    after = min(chance.uniform(-0.2, 1.2), 1) * len(unbroken)
    while not (out.exists() and stored_trials(out) >= after) and process.poll() is None:
        time.sleep(0.002)
    time.sleep(chance.uniform(0, 0.1) ** 2 * 10)
    assert kill_and_list_survivors(process) == []
    if (out / "manifest.json").exists():
        stored = trials_of(out)
        print(f"Killed after {len(stored)} trials")
        arena("run", "--resume", out)
        assert [trial for trial in trials_of(out) if trial in stored] == stored
    else:
        arena("run", *RUN, "--out", out)
    assert captures(out) == unbroken


def test_a_run_that_is_killed_before_its_manifest_can_be_started_again(tmp_path):
    die = "import os, arena.store, arena.cli; arena.store.Store.save_manifest = lambda _: os._exit(9)"
    options = ["run", *RUN, "--item=tool-01", "--out", tmp_path]
    arena(*options, program=[ARENA[0], "-c", f"{die}; arena.cli.main()"], expect=9)
    assert "stopped before its first trial" in arena("run", "--resume", tmp_path, expect=2).stderr
    assert run(tmp_path, items=["tool-01"], arenas=["tool_use"]).outcomes() == {"tool-01": "passed"}
    assert {path.name for path in tmp_path.iterdir()} == {"manifest.json", "trials.sqlite", "report.html"}


@each_moment
def test_a_killed_recording_holds_all_but_its_last_second(tmp_path, seed):
    command = [*ARENA, "serve", "--port=0", f"--out={tmp_path}"]
    got, sent, answered = [], [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        url = process.stdout.readline().split()[-1] + "/chat/completions"
        killer = threading.Timer(random.Random(seed).uniform(0, 1), process.kill)
        with contextlib.suppress(OSError, http.client.HTTPException):
            for number in itertools.count():
                body = json.dumps({"model": "m", "messages": [{"role": "user", "content": str(number)}]})
                began = time.monotonic()
                with urllib.request.urlopen(url, body.encode()) as reply:
                    got.append((body.encode(), reply.read()))
                sent.append(began)
                answered.append(time.monotonic())
                if killer.ident is None and seconds_awake_since(0, sent, answered) > WINDOW_OF_LOSS:
                    killer.start()
    with read_run(tmp_path) as store:
        kept = {(exchange.request, exchange.response) for exchange in store.exchanges()}
    first_lost = next((number for number, exchange in enumerate(got) if exchange not in kept), len(got))
    assert kept and seconds_awake_since(first_lost, sent, answered) < WINDOW_OF_LOSS
    assert trials_of(tmp_path)[0]["attempts"] == len(kept)


def seconds_awake_since(number, sent, answered):
    """The least that the server's own clock has advanced since it took that exchange.

    It had taken it when it answered the next. It has run its timers up to the moment of a request once it has
    answered that one and another. So a stall, of either process, cannot be mistaken for a late write.
    """
    return sent[-2] - answered[number + 1] if number + 1 < len(answered) else 0
