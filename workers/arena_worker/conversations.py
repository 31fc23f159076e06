"""What an adapter keeps from one turn of a conversation to the next.

`run` is called once for each turn, with the same agent. `job.conversation` tells whose turn it is.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from arena_worker.job import Job

T = TypeVar("T")

# For the cure failed-turns: the result of a call that was still running when its turn ended.
INTERRUPTED = "This call was interrupted, and may have had its effect."

_kept: dict[str | None, Any] = {}
_closers: list[Callable[[], object]] = []


def kept(job: Job, make: Callable[[], T]) -> T:
    """The conversation's own object, made at its first turn in this process."""
    if job.conversation not in _kept:
        _kept[job.conversation] = make()
    found: T = _kept[job.conversation]
    return found


def keep(job: Job, successor: object) -> None:
    """Replaces the conversation's own object."""
    _kept[job.conversation] = successor


def agent_of(job: Job, first: T, build: Callable[[Job], T]) -> T:
    """For a framework whose agent holds the history. Each further conversation gets another."""
    is_first = not job.turns or job.conversation == job.turns[0].conversation
    return first if is_first else kept(job, lambda: build(job))


def load(job: Job) -> Any:
    """What `save` was last given, even before a restart. None at first."""
    return json.loads(_file(job).read_bytes()) if job.conversation and _file(job).exists() else None


def save(job: Job, history: Any) -> None:
    """For a framework that leaves the history to the application, as JSON."""
    if job.conversation:
        _file(job).write_text(json.dumps(history), "utf-8")


def close_at_end(close: Callable[[], object]) -> None:
    """Has a client closed after the job's last turn. `close` may be async."""
    _closers.append(close)


def forget() -> list[Callable[[], object]]:
    """For the host, at the end of a job. Returns what is to be closed."""
    closers = _closers[::-1]
    _kept.clear()
    _closers.clear()
    return closers


def _file(job: Job) -> Path:
    return Path(job.folder, f"conversation-{job.conversation}.json")
