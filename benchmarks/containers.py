"""Times the same run locally and on the stack, in turns. Arguments are passed on to `arena run`.

    docker compose up --detach --wait vanilla smolagents
    .venv/bin/python benchmarks/containers.py [--framework NAME]... [--arena NAME]... [--repeat N]

Run it on an idle machine. Scale the stack between runs to see what more workers or gateways give.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arena.runtimes.choice import choose_runtime
from arena.store import read_run

GOAL = 1.3
ROUNDS = 3
WORKLOADS = [
    ["--framework=vanilla", "--arena=tool_use", "--repeat=200"],
    ["--framework=smolagents", "--arena=tool_use"],
    ["--framework=smolagents", "--arena=tool_use", "--repeat=20"],
]


def timed_run(runtime: str, arguments: list[str]) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "arena",
            "run",
            f"--runtime={runtime}",
            f"--out={folder}",
            *(
                ["--workers=1"] if runtime == "local" else []
            ),  # as on the stack, unless the arguments say more
            *arguments,
        ]
        began = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = time.perf_counter() - began
        if done.returncode:
            sys.exit(done.stderr)
        with read_run(Path(folder)) as store:
            return seconds, store.manifest.planned_trials


def ratio(arguments: list[str]) -> float:
    _, trials = timed_run("local", arguments)  # installs and measures, if need be
    rounds = [[timed_run(runtime, arguments)[0] for runtime in ("local", "docker")] for _ in range(ROUNDS)]
    local, docker = map(statistics.median, zip(*rounds, strict=True))
    print(" ".join(arguments))
    print(f"  {trials:,} trials: local {local:.1f} s, docker {docker:.1f} s, ratio {docker / local:.2f}")
    return docker / local


if __name__ == "__main__":
    if choose_runtime(None) != "docker":
        sys.exit("No stack is up for this folder. Start it with `docker compose up --detach --wait`.")
    worst = max(map(ratio, [sys.argv[1:]] if sys.argv[1:] else WORKLOADS))
    print(f"Medians of {ROUNDS}. The worst ratio is {worst:.2f}, against a goal of {GOAL}.")
    sys.exit(worst > GOAL)
