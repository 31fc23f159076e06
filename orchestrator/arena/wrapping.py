"""Runs any program against the gateway, and reports on its traffic."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from arena.errors import HarnessError, InputError
from arena.own_agent import DUMMY_KEYS, in_background, scripted_source, variables_for
from arena.report.page import write_html
from arena.report.run_report import RunReport
from arena.report.terminal import print_tables
from arena.report.text import printable
from arena.standalone import Standalone
from arena.traffic import record_traffic
from arena_gateway.sources.injection import Fault, FaultySource

_FAULT = re.compile(r"(?P<kind>[45]\d\d|hang|cut)(@(?P<first>[1-9]\d{0,3})(-(?P<last>[1-9]\d{0,3}))?)?")


def wrap(
    command: Sequence[str], gateway: Standalone, script: Path | None, faults: Sequence[str], folder: Path
) -> int:
    """Returns the program's exit status."""
    if script and gateway.mode != "mock":
        raise InputError("--script needs --mode mock.")
    if shutil.which(command[0]) is None:
        raise InputError(f"There is no program {command[0]!r} to run.")
    planned = parse_faults(faults)
    gateway.source = FaultySource(scripted_source(script) if script else gateway.source, planned)
    variables = dict(os.environ)
    if gateway.mode != "live" or gateway.holds_a_key:  # otherwise the program signs its own requests
        variables |= DUMMY_KEYS | dict.fromkeys(filter(None, [gateway.key_env]), DUMMY_KEYS["OPENAI_API_KEY"])
    if gateway.mode == "live":
        print(gateway.live_terms(), file=sys.stderr)
    with record_traffic(folder, gateway.settings()) as traffic:
        with in_background(app := gateway.app(traffic)) as url:
            status = _run(command, variables | variables_for(url))
        traffic.conclude(status)
        report, score = RunReport(traffic.store), traffic.score
        remarks = [f"The gateway has no route {route}, and answered 404." for route in app.unserved]
        if unused := [number for number in planned if number > score.attempts]:
            remarks.append(f"There was no request {min(unused)}, so its fault was not injected.")
        if score.outcome in ("raised", "failed"):
            remarks.append(f"The outcome is {score.outcome}: {score.cause}.")
        print(file=sys.stderr)
        print_tables(report.tables(), sys.stderr, [*remarks, f"The run is in {folder}."])
        write_html(report, folder / "report.html")
    if score.outcome == "harness_error":
        raise HarnessError(printable(score.cause or ""))
    return status


def parse_faults(texts: Sequence[str]) -> dict[int, Fault]:
    faults: dict[int, Fault] = {}
    for text in texts:
        if not (match := _FAULT.fullmatch(text)) or int(match["last"] or 9999) < int(match["first"] or 1):
            raise InputError(
                f"--fault takes a status, hang or cut, as in 429, 500@2 or cut@1-3. Not {text!r}."
            )
        first = int(match["first"] or max(faults, default=0) + 1)
        kind: Fault = (
            int(match["kind"]) if match["kind"].isdigit() else "hang" if match["kind"] == "hang" else "cut"
        )
        for number in range(first, int(match["last"] or first) + 1):
            if faults.setdefault(number, kind) != kind:
                raise InputError(f"--fault gives request {number} two faults.")
    return faults


def _run(command: Sequence[str], variables: dict[str, str]) -> int:
    try:
        program = subprocess.Popen(command, env=variables)
    except OSError as error:
        raise InputError(f"Cannot run {command[0]}: {error.strerror}") from None
    # The program decides what a signal means, and the report follows. A terminal sends it Ctrl-C itself.
    signal.signal(
        signal.SIGINT, lambda *_: None if sys.stdin.isatty() else program.send_signal(signal.SIGINT)
    )
    signal.signal(signal.SIGTERM, lambda *_: program.terminate())
    status = program.wait()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return status if status >= 0 else 128 - status
