"""Helpers that the tests share."""

import contextlib
import json
import sqlite3
import subprocess
import sys
import textwrap
import threading
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from arena.cli import main
from arena.store import read_run
from arena_gateway.protocols import ROUTES
from arena_gateway.sources.replay.matching import canonical, without_volatile

ARENA = [sys.executable, "-m", "arena"]
_STANDARD_OUTPUT = threading.Lock()  # the runner replaces it for the whole process
ROOT = Path(__file__).parents[2]
SHUFFLED, FRESH = (
    [sys.executable, str(ROOT / "tests/support/disturbed.py"), how] for how in ("shuffled", "fresh")
)


def arena(*arguments, expect=0, program=ARENA, **options):
    done = subprocess.run([*program, *map(str, arguments)], capture_output=True, text=True, **options)
    assert expect is None or done.returncode == expect, f"{done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


@dataclass
class Run:
    folder: Path
    stdout: str
    status: int
    trials: list

    def trial(self, item, **fields):
        [trial] = self.select(item=item, **fields)
        return trial

    def select(self, **fields):
        return [trial for trial in self.trials if fields.items() <= trial.items()]

    def outcomes(self, **fields):
        return {trial["item"]: trial["outcome"] for trial in self.select(**fields)}


def trials_of(folder, *options):
    # In this process, which spares most tests a second of imports.
    with _STANDARD_OUTPUT:
        arguments = ["report", str(folder), "--format=json", *options]
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)["trials"]


def run(folder, *, frameworks=("vanilla",), arenas=(), items=(), options=(), expect=0, **process_options):
    """Runs locally unless `options` say otherwise, whatever stack is up on the machine."""
    arguments = ["--runtime=local", *options]
    for option, values in (("framework", frameworks), ("arena", arenas), ("item", items)):
        arguments += [f"--{option}={value}" for value in values]
    done = arena("run", "--out", folder, *arguments, expect=expect, **process_options)
    return Run(folder, done.stdout, done.returncode, trials_of(folder))


def figures(trials):
    """What must be the same from one run to the next."""
    names = "framework variant arena item repeat outcome llm_calls prompt_tokens completion_tokens"
    return [tuple(trial[name] for name in names.split()) for trial in trials]


def stored_trials(folder):
    with contextlib.suppress(sqlite3.Error):
        uri = f"file:{folder}/trials.sqlite?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
            return database.execute("SELECT count(*) FROM trials").fetchone()[0]
    return 0


def captures(folder):
    """By trial: its outcome, its requests as a replay matches them, and its tool runs."""
    found = {}
    with read_run(folder) as store:
        for score in store.scores():
            volatile = store.manifest.frameworks[score.framework].declaration.volatile
            capture, _ = store.evidence(score)
            requests = [
                (
                    canonical(without_volatile(each.request, volatile), route=ROUTES[each.protocol]),
                    each.status,
                )
                for each in capture.exchanges
            ]
            runs = sorted(repr((run.name, run.arguments, run.result)) for run in capture.tool_runs)
            found[score.key] = score.outcome, requests, runs
    return found


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), "utf-8")
    return path


@contextlib.contextmanager
def serving(*arguments, **options):
    """Yields the base URL of `arena serve`."""
    command = [*ARENA, "serve", "--port=0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


SHOP = """\
name: shop
instructions: Answer from the tools.
tools:
  - calculator                    # built in
  - name: stock                   # or declared here
    description: Units in stock.
    parameters:
      type: object
      properties: {sku: {type: string, description: Product code.}}
      required: [sku]
    results:
      - {when: {sku: A1}, return: "17 units"}
items:
  - id: stock-01
    input: How many A1 are left?
    script:
      - call: {tool: stock, arguments: {sku: A1}}
      - say: 17 are left.
    checks:
      - contains: "17"
      - tool_runs: {stock: 1}
"""


def framework_folder(folder, before_run="pass", requirements=()):
    """A copy of vanilla that first runs one statement, which may use `job`."""
    write(folder / "framework.toml", f"title = 'A test'\nrequirements = {list(requirements)}\n")
    source = f"""
        import os, signal, subprocess, sys, time
        from arena_worker.frameworks.vanilla import adapter as vanilla
        build = vanilla.build
        def run(agent, job):
            {before_run}
            return vanilla.run(agent, job)
        """
    return write(folder / "adapter.py", source).parent
