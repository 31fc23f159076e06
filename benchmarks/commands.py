"""How long each command takes to start, and how the others fare on a small and a large recording."""

import json
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from os import environ
from pathlib import Path
from statistics import median

from measuring import ARENA, measured

ROOT = Path(__file__).parent.parent
TURNS, SMALL, LARGE = 10, 1, 1_000
PROSE = " ".join(ROOT.joinpath("docs", "protocols.md").read_text("utf-8").split())


def conversations(count: int) -> Iterator[bytes]:
    """Each grows by a kilobyte a turn."""
    for number in range(count):
        messages = [{"role": "system", "content": PROSE[:2000]}]
        for turn in range(TURNS):
            messages.append({"role": "user", "content": f"{number}. {PROSE[turn * 1000 :][:1000]}"})
            yield json.dumps({"model": "gpt-4.1-mini", "messages": messages}).encode()
            messages.append({"role": "assistant", "content": "Go on."})


def be_the_agent(count: int) -> None:
    for body in conversations(count):
        urllib.request.urlopen(f"{environ['OPENAI_BASE_URL']}/chat/completions", body).read()


def start_up(folder: Path) -> None:
    bench = ["make", "-C", ROOT, "bench", "FRAMEWORK=vanilla", "ARENA=tool_use"]
    cases = {
        "make bench, vanilla on tool_use": (lambda n: [*bench, f"ARGS=--out={folder}/{n}"], 2.0),
        "arena --help": (lambda _: [*ARENA, "--help"], 0.3),
        "arena list": (lambda _: [*ARENA, "list"], 0.3),
        "arena guide --pause": (lambda _: [*ARENA, "guide", "--pause"], None),
        "python, doing nothing": (lambda _: [sys.executable, "-c", ""], None),
    }
    print("Seconds, the median of five")
    for name, (command, goal) in cases.items():
        seconds = median([measured(*command(number)).seconds for number in range(6)][1:])
        print(f"  {name:<34}{seconds:6.2f}" + f"   the goal is {goal}" * bool(goal), flush=True)


def on_a_recording(folder: Path, count: int) -> dict[str, list[object]]:
    tape, agent = folder / "tape", ["--", sys.executable, __file__, count]
    return {
        "wrap": ["wrap", "--out", tape, *agent],
        "wrap, replaying": ["wrap", "--mode=replay", "--from", tape, "--out", folder / "again", *agent],
        "report": ["report", tape],
        "report html": ["report", tape, "--format=html"],
        "report json": ["report", tape, "--format=json"],
        "show": ["show", tape, "client", "all"],
        "compare": ["compare", "--force", tape, folder / "again"],
        "import recording": ["import", "recording", tape, "--out", folder / "imported.yaml"],
    }


def main(folder: Path) -> None:
    start_up(folder)
    print(f"{'Seconds / MB, by requests':<28}{SMALL * TURNS:>12,}{LARGE * TURNS:>12,}")
    small, large = (on_a_recording(folder / f"of-{count}", count) for count in (SMALL, LARGE))
    for name in small:
        both = [measured(*ARENA, *commands[name]) for commands in (small, large)]
        print(
            f"  {name:<26}" + "".join(f"{each.seconds:6.1f} /{each.megabytes:4.0f}" for each in both),
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        be_the_agent(int(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
