"""How many workers a run starts for a framework."""

import os

# A framework takes seconds to import, which one more worker repays only over this many trials.
_TRIALS_PER_WORKER = 40


def worker_count(trials: int, frameworks: int, requested: int | None, least: int = 1) -> int:
    if requested:
        return min(requested, trials)
    share_of_cores = (os.cpu_count() or 1) // frameworks
    return max(1, min(max(share_of_cores, least), trials // _TRIALS_PER_WORKER))
