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
    got = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        url = process.stdout.readline().split()[-1] + "/chat/completions"
        killer = threading.Timer(random.Random(seed).uniform(1.2, 2.2), process.kill)
        with contextlib.suppress(OSError, http.client.HTTPException):
            for number in itertools.count():
                body = json.dumps({"model": "m", "messages": [{"role": "user", "content": str(number)}]})
                with urllib.request.urlopen(url, body.encode()) as reply:
                    got[body.encode(), reply.read()] = time.monotonic()
                if not number:
                    killer.start()
    with read_run(tmp_path) as store:
        kept = {(exchange.request, exchange.response) for exchange in store.exchanges()}
    lost_since = min((moment for exchange, moment in got.items() if exchange not in kept), default=None)
    window = max(got.values()) - lost_since if lost_since else 0
    print(f"Lost the last {window:.3f} s")
    assert kept and window < WINDOW_OF_LOSS
    assert trials_of(tmp_path)[0]["attempts"] == len(kept)
