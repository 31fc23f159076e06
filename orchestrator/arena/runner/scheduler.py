"""Runs a plan: opens each trial at a gateway, gives its job to a worker, then scores and stores it."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Protocol

from arena.errors import HarnessError, Interrupted
from arena.frameworks import Framework
from arena.records import Score
from arena.runner.drive_trial import Evidence, TrialRunner, run_trial
from arena.runtimes import Runtime, Worker
from arena.runtimes.sizing import Pace
from arena.scoring import score_trial
from arena.store import Store
from arena.trials.plan import Plan
from arena.trials.trial import Trial
from arena_worker.job import Result
from arena_worker.supervisor.process import StartError

MOST_ATTEMPTS = 4


class Progress(Protocol):
    def expect(self, framework: str, trials: int) -> None: ...

    def advance(self, score: Score) -> None: ...

    def say(self, message: str) -> None: ...


class Scheduler:
    def __init__(
        self,
        plan: Plan,
        runtime: Runtime,
        store: Store,
        progress: Progress,
        run_trial: TrialRunner = run_trial,
        concurrency: int | None = None,
    ) -> None:
        """`concurrency` bounds the trials in flight, over all frameworks."""
        self._in_flight = asyncio.Semaphore(concurrency) if concurrency else contextlib.nullcontext()
        self._run_trial = run_trial
        self._plan = plan
        self._runtime = runtime
        self._store = store
        self._progress = progress
        self._finished = store.finished()
        self._workers = 0  # over all frameworks

    async def run(self) -> None:
        finished = Counter(framework for framework, *_ in self._finished)
        try:
            async with asyncio.TaskGroup() as group:
                for framework in self._plan.frameworks:
                    if left := self._plan.count(framework) - finished[framework.name]:
                        self._progress.expect(framework.name, left)
                        group.create_task(self._run_framework(framework, left))
        except ExceptionGroup as errors:
            raise _first_of(errors) from None

    async def _run_framework(self, framework: Framework, count: int) -> None:
        trials = (trial for trial in self._plan.trials(framework) if trial.key.key not in self._finished)
        record = self._store.manifest.frameworks[framework.name]
        try:
            await self._runtime.prepare(framework, record)
        except HarnessError as error:
            self._give_up(trials, str(error))
            return
        except StartError as error:
            self._give_up(trials, _start_failure(framework, error), str(error))
            return
        self._store.save_manifest()
        pace = Pace(count, record.footprint.import_seconds if record.footprint else 0.0)

        def add_worker() -> None:
            self._workers, pace.workers = self._workers + 1, pace.workers + 1
            group.create_task(keep_worker_busy())

        async def keep_worker_busy() -> None:
            async with self._runtime.worker(framework) as worker:
                for trial in trials:
                    pace.note(await self._run(trial, worker, framework, trials))
                    # Cores fall idle as the quick frameworks end, and while a trial waits.
                    if self._workers < self._runtime.most_workers and pace.repays_another_worker:
                        add_worker()
            self._workers -= 1

        async with asyncio.TaskGroup() as group:
            for _ in range(self._runtime.worker_count(framework, count)):
                add_worker()

    async def _run(self, trial: Trial, worker: Worker, framework: Framework, rest: Iterator[Trial]) -> float:
        """Returns the seconds that it took."""
        began = time.monotonic()
        if reason := trial.why_unsupported():
            self._record(trial, Evidence([Result("unsupported", error=reason)]))
            return 0.0
        try:
            self._record(trial, await self._run_until_uninterrupted(trial, worker))
        except StartError as error:
            self._give_up(chain([trial], rest), _start_failure(framework, error), str(error))
        return time.monotonic() - began

    async def _run_until_uninterrupted(self, trial: Trial, worker: Worker) -> Evidence:
        """Each attempt opens a new trial at a gateway, so nothing of an interrupted one is counted."""
        for _ in range(MOST_ATTEMPTS):
            try:
                await worker.start()
                async with self._in_flight:
                    return await self._run_trial(trial, self._runtime.gateway(), worker)
            except Interrupted as interruption:
                await self._runtime.recover(interruption)
                cause = str(interruption)
                self._progress.say(f"{trial.key.framework}, {trial.key.item}: interrupted. {cause}")
        return Evidence([Result("harness_error", error=f"Interrupted {MOST_ATTEMPTS} times. {cause}")])

    def _give_up(self, trials: Iterator[Trial], cause: str, detail: str | None = None) -> None:
        self._progress.say(cause)
        for trial in trials:
            self._record(trial, Evidence([Result("harness_error", error=cause, detail=detail)]))

    def _record(self, trial: Trial, evidence: Evidence) -> None:
        score = score_trial(trial, evidence.capture, evidence.legs, evidence.seconds)
        self._store.add(score, evidence.capture, evidence.legs)
        self._progress.advance(score)


def _start_failure(framework: Framework, error: StartError) -> str:
    return f"Could not start {framework.name}: {str(error).splitlines()[-1]}"


def _first_of(errors: BaseException) -> BaseException:
    """When the gateway or the disk fails, every task fails with it, and one account is enough."""
    return _first_of(errors.exceptions[0]) if isinstance(errors, BaseExceptionGroup) else errors
