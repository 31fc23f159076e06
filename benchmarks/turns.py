"""The harness's CPU and memory for one conversation, at ten times the turns, against the bytes sent."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil

from arena.store import read_run

TURNS = (30, 100, 300)


def conversation(turns: int) -> dict[str, object]:
    parameters = {"type": "object", "properties": {"page": {"type": "integer"}}}
    tool = {"name": "read", "description": "Read a page.", "parameters": parameters}
    talk = [
        {
            "input": f"Read page {n}.",
            "script": [{"call": {"tool": "read", "arguments": {"page": n}}}, {"say": "Done."}],
        }
        for n in range(turns)
    ]
    tools = [tool | {"results": [{"return": "Line {n} of the page.", "times": 20}]}]
    return {"name": "long", "instructions": "Read.", "tools": tools, "items": [{"id": "long", "turns": talk}]}


def measure(turns: int, folder: Path) -> tuple[int, float, int]:
    """The bytes sent, and the CPU seconds and peak memory of the orchestrator and the gateway."""
    arena, out = folder / f"{turns}.yaml", folder / str(turns)
    arena.write_text(json.dumps(conversation(turns)))
    options = ["--runtime=local", "--framework=vanilla", f"--arena={arena}", f"--out={out}"]
    process = psutil.Popen([sys.executable, "-m", "arena", "run", *options], stdout=subprocess.DEVNULL)
    seconds: dict[int, float] = {}
    memory = 0
    while process.poll() is None:
        try:
            ours = [process, *(each for each in process.children() if "arena_gateway" in each.cmdline())]
            seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in ours}
            memory = max(memory, sum(each.memory_info().rss for each in ours))
        except psutil.Error:  # one has just ended
            pass
        time.sleep(0.02)
    with read_run(out) as store:
        [score] = store.scores()
    assert score.outcome == "passed", score.cause
    return score.request_bytes, sum(seconds.values()), memory


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(turns, Path(scratch)) for turns in TURNS]
    print("turns   MB sent   CPU s   peak MB")
    for turns, (sent, seconds, memory) in zip(TURNS, rows, strict=True):
        print(f"{turns:5} {sent / 1e6:9.1f} {seconds:7.2f} {memory / 1e6:9.0f}")
    growth = (last / first for first, last in zip(rows[0], rows[-1], strict=True))
    print("From the first to the last, they grew {:.0f}, {:.1f} and {:.1f} times.".format(*growth))
    for turns, (before, after) in zip(TURNS[1:], pairwise(rows), strict=True):
        sent, seconds, memory = (new - old for old, new in zip(before, after, strict=True))
        print(
            f"Up to {turns}, each further MB took {seconds / sent * 1e9:.0f} ms and {memory / sent:.1f} MB."
        )


if __name__ == "__main__":
    main()
