"""The host's only patches: a job's sleeps are noted, and a long `time.sleep` is not slept."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

SHORTEST_SKIPPED = 30.0
_SHORTEST_NOTED = 0.1  # below this it is polling, and no wait between retries
_MOST_NOTED = 200


@dataclass
class Sleeps:
    may_skip: bool
    asked: list[float] = field(default_factory=list)  # in order, with 0 for one that was skipped
    skipped: list[float] = field(default_factory=list)


_real_sleep, _real_async_sleep = time.sleep, asyncio.sleep
_job: Sleeps | None = None


def install() -> None:
    """Must run before the framework is imported, which may bind `sleep` by name."""
    time.sleep = _sleep  # type: ignore[assignment]
    asyncio.sleep = _async_sleep


@contextlib.contextmanager
def noting(may_skip: bool) -> Iterator[Sleeps]:
    global _job
    _job = Sleeps(may_skip)
    try:
        yield _job
    finally:
        _job = None


def _sleep(seconds: float) -> None:
    job = _job
    # Background threads that sleep in a loop would spin, and they hold no trial up.
    is_main = threading.current_thread() is threading.main_thread()
    if job and job.may_skip and seconds >= SHORTEST_SKIPPED and is_main:
        job.skipped.append(seconds)
        job.asked.append(0.0)
    else:
        _real_sleep(seconds)
        _note(job, seconds)


async def _async_sleep(delay: float, result: Any = None) -> Any:
    job = _job
    await _real_async_sleep(delay)
    _note(job, delay)  # afterwards, since one that is cancelled was a timer
    return result


def _note(job: Sleeps | None, seconds: float) -> None:
    if job and seconds >= _SHORTEST_NOTED and len(job.asked) < _MOST_NOTED:
        job.asked.append(float(seconds))
