"""Helpers that the tests share."""

import asyncio
import contextlib
import io
import json
import sqlite3
import subprocess
import sys
import textwrap
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from arena.cli import main
from arena.cli.running.progress import Printer
from arena.cli.running.run import command as run_command
from arena.cli.running.run import request_of
from arena.errors import ArenaError
from arena.runner import run as runner
from arena.runtimes.local_gateway import LocalGateway
from arena.store import read_run
from arena_gateway.protocols import ROUTES
from arena_gateway.sources.replay.matching import canonical, without_volatile

ARENA = [sys.executable, "-m", "arena"]
_STANDARD_OUTPUT = threading.Lock()  # the runner replaces it for the whole process
ROOT = Path(__file__).parents[2]
MOCK_GATEWAY = LocalGateway()  # shared, since starting one takes longer than most runs. conftest.py ends it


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
    """Runs locally unless `options` say otherwise, whatever stack is up on the machine.

    It runs in this process, unless `process_options` such as `env` or `cwd`, or Docker, call for another.
    """
    arguments = ["--runtime=local", *options]
    for option, values in (("framework", frameworks), ("arena", arenas), ("item", items)):
        arguments += [f"--{option}={value}" for value in values]
    arguments = list(map(str, ["--out", folder, *arguments]))
    if process_options or "--runtime=docker" in arguments or not _can_run_here():
        done = arena("run", *arguments, expect=expect, **process_options)
        return Run(folder, done.stdout, done.returncode, trials_of(folder))
    with _STANDARD_OUTPUT, contextlib.redirect_stdout(io.StringIO()) as printed:
        status = _run_here(arguments)
    assert expect is None or status == expect, f"{status}\n{printed.getvalue()}"
    return Run(folder, printed.getvalue(), status, trials_of(folder))


def _can_run_here():
    """A run needs the main thread, and an event loop of its own. Playwright keeps one running."""
    with contextlib.suppress(RuntimeError):
        asyncio.get_running_loop()
        return False
    return threading.current_thread() is threading.main_thread()


def _run_here(arguments):
    """Returns the status that the command would exit with."""
    options = run_command.make_context("run", arguments).params
    out, brief = options.pop("out"), options.pop("brief")
    assert options.pop("resume") is None and not brief, 'Use arena("run", ...)'
    # Any other run may need a gateway that has this test's variables.
    is_mock = options["mode"] in (None, "mock")
    context = runner.RunContext(Printer(), MOCK_GATEWAY if is_mock else None)
    try:
        return int(runner.run(request_of(**options), out, context).has_harness_fault)
    except ArenaError as error:
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_status


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def assert_ends(trial, outcome, cause):
    assert trial["outcome"] == outcome, trial["cause"]
    assert cause in trial["cause"] if cause else trial["cause"] is None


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


_ADAPTER = """\
import contextlib, dataclasses, os, signal, subprocess, sys, time
from arena_worker.frameworks.vanilla import adapter as vanilla
build = vanilla.build
def run(agent, job):
{statements}
    return vanilla.run(agent, job)
"""


def framework_folder(folder, before_run="pass", requirements=()):
    """A copy of vanilla that first runs these statements, which may use `job`."""
    write(folder / "framework.toml", f"title = 'A test'\nrequirements = {list(requirements)}\n")
    statements = textwrap.indent(textwrap.dedent(before_run), "    ")
    return write(folder / "adapter.py", _ADAPTER.format(statements=statements)).parent
