"""Times the whole mock run, and shows where the time goes. Arguments are passed on to `arena run`.

    .venv/bin/python benchmarks/whole_run.py [--framework NAME]... [--workers N] [--out DIR]

Run it on an idle machine, with the environments built. CPU time is sampled from the processes, and
charged to the trial that each framework had in flight. Waiting is read from the captures.
"""

import argparse
import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import psutil

from arena.errors import InputError
from arena.findings.table import Table
from arena.records import Score
from arena.report.writers.terminal import print_tables
from arena.store import Store, read_run

GOAL = 1.25
HARNESS = ("orchestrator", "gateway", "other")
SAMPLE_SECONDS = 0.25
START_UP = "(start-up)"

# CPU seconds by owner, and by how many of the owner's trials had finished.
Samples = defaultdict[tuple[str, int], float]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, help="keep the run in this folder")
    options, arguments = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        command = [sys.executable, "-m", "arena", "run", "--runtime=local", f"--out={folder}", *arguments]
        load, began = os.getloadavg()[0], time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            samples, ends = watch(process, folder, began)
        wall, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        if process.returncode not in (0, 1):
            return process.returncode
        with read_run(folder) as store:
            tables, trials = breakdown(store, samples, ends), store.manifest.planned_trials
    cpu = usage.ru_utime + usage.ru_stime
    theirs = cpu - sum(seconds for (owner, _), seconds in samples.items() if owner in HARNESS)
    floor = theirs / (os.cpu_count() or 1)
    summary = [
        f"{trials:,} trials in {wall:.0f} s. CPU: {cpu:.0f} s, of which {theirs:.0f} s in the workers.",
        f"That is {wall / floor:.2f} times the workers' CPU divided by the cores. The goal is {GOAL}.",
        f"Cores: {os.cpu_count()}. Load before the run: {load:.1f}. Exit status: {process.returncode}.",
    ]
    print_tables(tables, sys.stdout, summary)
    return process.returncode


def watch(process: subprocess.Popen[bytes], folder: Path, began: float) -> tuple[Samples, dict[str, float]]:
    """Also returns when each owner last had a process."""
    root, samples, ends = psutil.Process(process.pid), Samples(float), {}
    counted: defaultdict[psutil.Process, float] = defaultdict(float)
    while process.poll() is None:
        time.sleep(SAMPLE_SECONDS)
        with contextlib.suppress(InputError, psutil.Error), read_run(folder) as store:
            finished = Counter(framework for framework, *_ in store.finished())
            for child in [root, *root.children()]:
                with contextlib.suppress(psutil.Error):
                    owner = "orchestrator" if child == root else owner_of(child, store)
                    used = cpu_of(child) if child != root else sum(root.cpu_times()[:2])
                    samples[owner, finished[owner]] += max(0, used - counted[child])
                    counted[child], ends[owner] = max(used, counted[child]), time.perf_counter() - began
    return samples, ends


def owner_of(child: psutil.Process, store: Store) -> str:
    names = [Path(argument).name for argument in child.cmdline()]
    known = [name for name in names if name in store.manifest.frameworks]
    return known[0] if known else "gateway" if "arena_gateway" in names else "other"


def cpu_of(process: psutil.Process) -> float:
    """With that of the programs that it has started, whether they have ended or not."""
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


def waited(store: Store, score: Score) -> float:
    """Seconds spent on a provider that hangs, and between a failed attempt and the next."""
    exchanges = store.evidence(score)[0].exchanges
    hangs = sum(exchange.duration for exchange in exchanges if exchange.status is None)
    retries = [(before, after) for before, after in pairwise(exchanges) if not before.answered]
    return hangs + sum(max(0, after.started - before.started - before.duration) for before, after in retries)


def breakdown(store: Store, samples: Samples, ends: dict[str, float]) -> list[Table]:
    cpu: defaultdict[tuple[str, str], float] = defaultdict(float)
    waits: defaultdict[tuple[str, str], float] = defaultdict(float)
    in_order = defaultdict(list)
    for score in store.scores():
        if score.outcome != "harness_error":
            in_order[score.framework].append(score.arena)
            waits[score.framework, score.arena] += waited(store, score)
    for (owner, finished), seconds in samples.items():
        arenas = in_order[owner]
        during = arenas[min(finished, len(arenas) - 1)] if finished else START_UP if arenas else "(harness)"
        cpu[owner, during] += seconds

    def table(title: str, key: slice, limit: int | None = None) -> Table:
        totals: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for column, figures in enumerate((cpu, waits)):
            for cell, seconds in figures.items():
                totals[", ".join(cell[key])][column] += seconds
        largest = sorted(totals.items(), key=lambda row: -sum(row[1]))[:limit]
        rows = [[name, *(f"{seconds:.1f}" for seconds in figures)] for name, figures in largest]
        return Table(title, ["", "CPU s", "waiting s"], rows)

    by_owner = table("By framework", slice(0, 1))
    by_owner.columns.append("ended at s")
    for row in by_owner.rows:
        row.append(f"{ends.get(row[0], 0):.0f}")
    return [by_owner, table("By arena", slice(1, 2)), table("The largest", slice(0, 2), 15)]


if __name__ == "__main__":
    sys.exit(main())
