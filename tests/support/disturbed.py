"""Ways to disturb a run in this process, none of which may change its results."""

import contextlib
import random
from unittest import mock

from arena.runner.drive_trial import run_trial
from arena.trials.plan import Plan


@contextlib.contextmanager
def shuffled_trials():
    in_order = Plan.trials

    def shuffled(plan, framework):
        trials = list(in_order(plan, framework))
        random.Random(1).shuffle(trials)
        return trials

    with mock.patch.object(Plan, "trials", autospec=True, side_effect=shuffled) as patched:
        yield
    patched.assert_called()


@contextlib.contextmanager
def a_new_process_for_each_trial():
    async def restarting(trial, gateway, worker):
        await worker.stop()
        await worker.start()
        return await run_trial(trial, gateway, worker)

    with mock.patch("arena.runner.run.run_trial", side_effect=restarting) as patched:
        yield
    patched.assert_awaited()
