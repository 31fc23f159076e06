"""Ten times the trials, through each command. The long run is also a soak: `scale.py [TRIALS]`."""

import contextlib
import json
import os
import sqlite3
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil
from measuring import ARENA, LOCAL_RUN, Measures, measured

from arena.report.writers.formats import WRITERS
from arena.store import DATABASE

REPEATS = 10
SAMPLE_SECONDS = 2


def write_arena(folder: Path, items: int) -> Path:
    """No two items are alike, and one in fifty is lost."""
    with (folder / "items.jsonl").open("w") as file:
        for number in range(items):
            call = {"tool": "calculator", "arguments": {"expression": f"{number} * 7"}}
            item = {"id": f"sum-{number}", "input": f"What is {number} times 7?"}
            script = [{"call": call}, {"say": f"It is {number * 7 + (number % 50 == 49)}."}]
            print(json.dumps(item | {"script": script, "checks": [{"number": number * 7}]}), file=file)
    arena = folder / "sums.yaml"
    arena.write_text("name: sums\ninstructions: Use the tools.\ntools: [calculator]\nitems: items.jsonl\n")
    return arena


@contextlib.contextmanager
def watching() -> Iterator[list[dict[str, tuple[float, int]]]]:
    """Samples the megabytes and the open files and sockets of the largest process of each kind."""
    samples: list[dict[str, tuple[float, int]]] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(SAMPLE_SECONDS):
            sample: dict[str, tuple[float, int]] = {}
            with contextlib.suppress(psutil.Error):
                for process in psutil.Process().children(recursive=True):
                    line = " ".join(process.cmdline())
                    kind = (
                        "worker" if "boot.py" in line else "gateway" if "_gateway" in line else "orchestrator"
                    )
                    reading = process.memory_info().rss / 1e6, process.num_fds()
                    sample[kind] = max(sample.get(kind, reading), reading)
            samples.extend([sample] * ("worker" in sample))

    threading.Thread(target=watch).start()
    try:
        yield samples
    finally:
        done.set()


def measure(folder: Path, trials: int) -> dict[str, Measures]:
    run, scratch = folder / "run", folder / "tmp"
    scratch.mkdir()
    options = [
        "--framework=vanilla",
        f"--arena={write_arena(folder, trials // REPEATS)}",
        f"--repeat={REPEATS}",
    ]
    with watching() as samples:
        found = {
            "run": measured(*LOCAL_RUN, *options, f"--out={run}", env=os.environ | {"TMPDIR": str(scratch)})
        }
    print(f"{trials:,} trials. MB / open files at 20%, 40%, 60%, 80% and 100% of the run:")
    for kind in samples[0] if samples else ():
        readings = (samples[len(samples) * fifth // 5 - 1][kind] for fifth in range(1, 6))
        print(f"  {kind:<14}" + "".join(f"{megabytes:6.0f} / {files:<3}" for megabytes, files in readings))
    print(f"  Temporary files left: {len(list(scratch.iterdir()))}", flush=True)
    with contextlib.closing(sqlite3.connect(run / DATABASE)) as database:
        database.executescript("PRAGMA foreign_keys=ON; DELETE FROM trials WHERE id % 100 = 0")
    found["resume the last 1%"] = measured(*ARENA, "run", "--resume", run)
    found |= {f"report {form}": measured(*ARENA, "report", run, f"--format={form}") for form in WRITERS}
    found["compare"] = measured(*ARENA, "compare", run, run)
    found["show"] = measured(*ARENA, "show", run, "vanilla", "sum-7")
    found["guide"] = measured(*ARENA, "guide", "--from", run)
    return found


def main(trials: int) -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = measure(Path(first), trials // 10), measure(Path(second), trials)
    print(f"{'Seconds':<22}{trials // 10:8,}{trials:9,}{'ratio':>7}{'MB':>6}   The goals: 11, and 500 MB.")
    for name, (seconds, _, megabytes) in large.items():
        before = small[name].seconds
        print(f"  {name:<20}{before:8.1f}{seconds:9.1f}{seconds / before:7.1f}{megabytes:6.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
