"""`arena` with its trials in a random order, or in a new process each: `disturbed.py shuffled|fresh ...`."""

import random
import sys

from arena.cli import main
from arena.runner.scheduler import Scheduler
from arena.trials.plan import Plan

in_order, run_warm = Plan.trials, Scheduler._run


def shuffled(plan, framework):
    trials = list(in_order(plan, framework))
    random.Random(1).shuffle(trials)
    return trials


async def run_fresh(engine, trial, worker, *rest):
    await worker.stop()
    return await run_warm(engine, trial, worker, *rest)


if sys.argv[1] == "fresh":
    Scheduler._run = run_fresh
else:
    Plan.trials = shuffled
main(sys.argv[2:])
