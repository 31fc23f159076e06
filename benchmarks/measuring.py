"""Runs a command, and measures it."""

import os
import subprocess
import sys
import time
from typing import Any, NamedTuple

ARENA = [sys.executable, "-m", "arena"]
LOCAL_RUN = [*ARENA, "run", "--runtime=local"]


class Measures(NamedTuple):
    seconds: float
    cpu_seconds: float  # with every process that it started
    megabytes: float  # the peak of the largest of them


def measured(*command: object, status: int = 0, **options: Any) -> Measures:
    began = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )
    assert process.stderr
    with process.stderr:
        errors = process.stderr.read()
    _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        sys.exit(f"{process.args!r} exited with {process.returncode}:\n{errors}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measures(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak / 1e6)
