"""How many workers a run starts for a framework."""

import os
from dataclasses import dataclass

# A framework takes seconds to import, which one more worker repays only over this many trials.
_TRIALS_PER_WORKER = 40


def worker_count(trials: int, frameworks: int, requested: int | None, least: int = 1) -> int:
    if requested:
        return min(requested, trials)
    share_of_cores = (os.cpu_count() or 1) // frameworks
    return max(1, min(max(share_of_cores, least), trials // _TRIALS_PER_WORKER))


@dataclass
class Pace:
    """How quickly one framework's trials go."""

    trials: int
    start_seconds: float
    workers: int = 0
    _done: int = 0
    _seconds: float = 0.0

    def note(self, seconds: float) -> None:
        self._done += 1
        if self._done > self.workers:  # a worker's first trial includes its start
            self._seconds += seconds

    @property
    def repays_another_worker(self) -> bool:
        waiting = self.trials - self._done - self.workers
        seconds_left = self._seconds / self._done * waiting / self.workers
        return seconds_left / (self.workers + 1) > 1 + 2 * self.start_seconds
