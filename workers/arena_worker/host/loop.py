"""The loop inside a framework's environment: a job in, a result out, one JSON line each."""

import asyncio
import atexit
import importlib.util
import os
import queue
import signal
import sys
import threading
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from arena_worker.host import sleeps
from arena_worker.host.running import run_job
from arena_worker.job import Job

READY = b"ready\n"
LOOKUPS = "WIREARENA_LOOKUPS"  # where egress is watched, the file for the names that are looked up


def main(folder: Path) -> None:
    jobs_in, results_out = _take_standard_streams()
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_jobs, args=(jobs_in, lines), daemon=True).start()
    sleeps.install()
    if LOOKUPS in os.environ:
        _note_lookups(Path(os.environ[LOOKUPS]))
    adapter = _load_adapter(folder)
    results_out.write(READY)
    results_out.flush()
    # One event loop for all jobs: frameworks cache HTTP clients, which fail on a second loop.
    with asyncio.Runner() as runner:
        while True:
            job = Job.from_json(lines.get())
            with sleeps.noting(job.skip_sleeps) as noted:
                result = run_job(adapter, job, runner)
            if job.watch_egress:  # exporters send what they have gathered when the process ends
                atexit._run_exitfuncs()
            result = replace(result, sleeps=noted.asked, skipped_sleeps=noted.skipped)
            results_out.write(result.to_json() + b"\n")
            results_out.flush()


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Frameworks print and prompt, so they get other streams than the supervisor's."""
    jobs_in, results_out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return jobs_in, results_out


def _note_lookups(path: Path) -> None:
    file = path.open("ab", buffering=0)

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0]:
            file.write(os.fsencode(arguments[0]) + b"\n")

    sys.addaudithook(note)


def _read_jobs(jobs_in: BinaryIO, lines: queue.SimpleQueue[bytes]) -> None:
    for line in jobs_in:
        lines.put(line)
    # The supervisor is gone. End now, even in the middle of a job, along with any children.
    os.killpg(0, signal.SIGKILL)


def _load_adapter(folder: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("adapter", folder / "adapter.py")
    assert spec and spec.loader
    sys.modules[spec.name] = adapter = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(adapter)
    return adapter
