"""Notices when a job has run into its container's limits, which say nothing of its framework."""

import shutil
import tempfile
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
# Each limit's counter, and the files that hold it under cgroup v2 and v1.
_COUNTERS = {
    "memory limit (WIREARENA_WORKER_MEMORY)": ("oom_kill ", ["memory.events", "memory/memory.oom_control"]),
    "limit of processes and threads": ("max ", ["pids.events", "pids/pids.events"]),
}
_FULL = 2**20  # free bytes


class Limits:
    def __init__(self) -> None:
        self._files = [
            (limit, counter, _CGROUP / name)
            for limit, (counter, names) in _COUNTERS.items()
            for name in names
            if (_CGROUP / name).exists()
        ]
        self._counts = self._count()
        self._room = _room()

    def begin_job(self) -> None:
        self._counts = self._count()

    def reached(self) -> str | None:
        """The limit that this job reached, in the framework's process or in a child of it."""
        for limit, _ in self._count() - self._counts:
            return limit
        return "limit on /tmp" if _room() < _FULL else None

    def is_filling_up(self) -> bool:
        """A framework may add to its HOME with every trial."""
        return _room() < self._room / 2

    def note_room(self) -> None:
        """What is left outside HOME stays, and must not cost every later job a new process."""
        self._room = _room()

    def _count(self) -> set[tuple[str, str]]:
        return {
            (limit, line)
            for limit, counter, path in self._files
            for line in path.read_text().splitlines()
            if line.startswith(counter)
        }


def _room() -> int:
    return shutil.disk_usage(tempfile.gettempdir()).free
