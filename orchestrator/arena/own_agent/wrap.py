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
from arena.own_agent.cassette import Cassette
from arena.own_agent.environment import overrides
from arena.own_agent.in_process import in_background
from arena.own_agent.playing import Playing
from arena.own_agent.proxy import Proxy, unserved_provider
from arena.own_agent.scripts import load_script
from arena.recordings.recorder import record_traffic
from arena.report.page import write_html
from arena.report.run_report import RunReport
from arena.report.writers.terminal import print_tables
from arena.util.text import printable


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
    cassette, upstreams = gateway.cassette, gateway.upstreams
    if cassette and not (upstreams or cassette.path.exists()):
        raise InputError(f"There is no cassette {cassette.path}. To record it: {cassette.command}")
    if cassette and upstreams and program.faults:
        raise InputError("--fault cannot be combined with --record, which would keep the fault.")
    script = load_script(program.script) if program.script else None
    playing = Playing.of(script or gateway.source, program.faults, gateway.mcp_source)
    if upstreams:
        print(upstreams.banner(), file=sys.stderr)
    signals: list[int] = []
    with record_traffic(folder, gateway.settings()) as traffic:
        with in_background(gateway.app(traffic, playing.source)) as url:
            status = _run(program.command, dict(os.environ) | _variables(program, gateway, url), signals)
        # What a recording no longer uses is dropped.
        unplayed = [] if program.allow_unplayed or (cassette and upstreams) else playing.left_unplayed()
        untested = " ".join([*unplayed, "--allow-unplayed accepts that."]) if unplayed else None
        session = gateway.session
        ours = [unserved_provider(session), upstreams.loose_cap() if upstreams else None, *session.failures]
        traffic.conclude(status, next(filter(None, ours), None), untested)
        report = RunReport(traffic.store)
        [score] = report.scores
        remarks = [f"The gateway has no route {route}, and refused it." for route in session.unserved]
        if score.outcome in ("raised", "silent", "failed"):
            remarks.append(f"The outcome is {score.outcome}: {score.cause}")
        print(file=sys.stderr)
        print_tables(report.tables(), sys.stderr, [*remarks, f"The run is in {folder}."])
        write_html(report, folder / "report.html")
    if cassette and upstreams:
        _save(cassette, gateway, bool(status or signals) or score.outcome == "harness_error")
        if signals and not status:  # the program may have ended early, and as if all were well
            raise ArenaError("The recording was interrupted.")
    if score.outcome == "harness_error" or (untested and not status):
        raise ArenaError(score.cause if score.outcome == "harness_error" else untested)
    return status


def _variables(program: Wrapped, gateway: Proxy, url: str) -> dict[str, str]:
    return overrides(
        url,
        program.keep_env,
        [gateway.key_env] if gateway.key_env else [],
        mcp=gateway.mcp,
        uses_azure=gateway.uses_azure,
        traces_keys=bool(gateway.upstreams and not gateway.upstreams.named),
    )


def _save(cassette: Cassette, gateway: Proxy, has_failed: bool) -> None:
    if has_failed:
        print(printable(f"{cassette.path} is not written, since the run did not end well."), file=sys.stderr)
    elif why_not := cassette.why_not_written():
        raise ArenaError(f"{cassette.path} is not written: {why_not}")
    else:
        told = (
            f"Wrote {cassette.path}."
            if cassette.save(gateway.mcp_source)
            else f"{cassette.path} is up to date."
        )
        print(printable(told), file=sys.stderr)


def _run(command: Sequence[str], variables: dict[str, str], signals: list[int]) -> int:
    """Adds the signals that came meanwhile to `signals`."""
    try:
        program = subprocess.Popen(command, env=variables)
    except OSError as error:
        raise InputError(f"Cannot run {command[0]}: {error.strerror}") from None

    def pass_on(number: int, _: object) -> None:
        """The program decides what a signal means. A terminal sends it Ctrl-C itself."""
        signals.append(number)
        if not (number == signal.SIGINT and sys.stdin.isatty()):
            program.send_signal(number)

    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if ending == signal.SIGINT or signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, pass_on)
    status = program.wait()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return status if status >= 0 else 128 - status
