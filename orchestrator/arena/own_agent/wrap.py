"""Runs any program against the gateway, and reports on its traffic."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.own_agent.environment import overrides
from arena.own_agent.in_process import in_background
from arena.own_agent.playing import Playing
from arena.own_agent.proxy import Proxy, unserved_provider
from arena.own_agent.recorder import record_traffic
from arena.own_agent.scripts import load_script
from arena.report.page import write_html
from arena.report.run_report import RunReport
from arena.report.writers.terminal import print_tables


@dataclass(frozen=True)
class Wrapped:
    command: Sequence[str]
    script: Path | None = None
    faults: Sequence[str] = ()
    keep_env: Sequence[str] = ()
    allow_unplayed: bool = False


def wrap(program: Wrapped, gateway: Proxy, folder: Path) -> int:
    """Returns the program's exit status."""
    if program.script and gateway.mode != "mock":
        raise InputError("--script needs --mode mock.")
    if shutil.which(program.command[0]) is None:
        raise InputError(f"There is no program {program.command[0]!r} to run.")
    if not os.environ.keys() >= set(program.keep_env):  # not echoed: people paste the key itself here
        raise InputError("--keep-env takes the name of a variable that is set.")
    playing = Playing.of(load_script(program.script) if program.script else gateway.source, program.faults)
    if gateway.mode == "live":
        print(gateway.banner(), file=sys.stderr)
    with record_traffic(folder, gateway.settings()) as traffic:
        with in_background(app := gateway.app(traffic, playing.source)) as url:
            variables = overrides(url, program.keep_env, [gateway.key_env] if gateway.key_env else [])
            status = _run(program.command, dict(os.environ) | variables)
        unplayed = [] if program.allow_unplayed else playing.left_unplayed()
        untested = " ".join([*unplayed, "--allow-unplayed accepts that."]) if unplayed else None
        traffic.conclude(status, unserved_provider(app) or gateway.loose_cap(), untested)
        report = RunReport(traffic.store)
        [score] = report.scores
        remarks = [f"The gateway has no route {route}, and refused it." for route in app.unserved]
        if score.outcome in ("raised", "silent", "failed"):
            remarks.append(f"The outcome is {score.outcome}: {score.cause}")
        print(file=sys.stderr)
        print_tables(report.tables(), sys.stderr, [*remarks, f"The run is in {folder}."])
        write_html(report, folder / "report.html")
    if score.outcome == "harness_error" or (untested and not status):
        raise ArenaError(score.cause if score.outcome == "harness_error" else untested)
    return status


def _run(command: Sequence[str], variables: dict[str, str]) -> int:
    try:
        program = subprocess.Popen(command, env=variables)
    except OSError as error:
        raise InputError(f"Cannot run {command[0]}: {error.strerror}") from None
    # The program decides what a signal means, and the report follows. A terminal sends it Ctrl-C itself.
    signal.signal(
        signal.SIGINT, lambda *_: None if sys.stdin.isatty() else program.send_signal(signal.SIGINT)
    )
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, _: program.send_signal(number))
    status = program.wait()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return status if status >= 0 else 128 - status
