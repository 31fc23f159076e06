"""Starts or resumes a run, and returns its result."""

import asyncio
import contextlib
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from arena.environments.repin import keep_locks
from arena.providers import Provider
from arena.python_tools import tool_process
from arena.records import Score
from arena.report.page import write_html
from arena.report.run_report import RunReport
from arena.runner.drive_trial import TrialRunner, run_trial
from arena.runner.live import DEFAULT_CONCURRENCY, LiveRun
from arena.runner.observer import Observer
from arena.runner.replay import ReplayRun
from arena.runner.request import RunRequest, plan_new_run, plan_resumed_run
from arena.runner.scheduler import Scheduler
from arena.runtimes.choice import open_runtime
from arena.runtimes.local_gateway import LocalGateway
from arena.store import Store, create_run, latest_run, new_run_folder, read_run, reopen_run
from arena.trials.plan import Plan

PAGE = "report.html"


@dataclass(frozen=True)
class RunResult:
    folder: Path
    scores: list[Score]

    @property
    def has_harness_fault(self) -> bool:
        """A framework that loses an item is a result, and does not count here."""
        return any(score.is_our_fault for score in self.scores)


@dataclass(frozen=True)
class RunContext:
    """What the calling program lends to a run. By default, a run prints nothing and takes no signal."""

    observer: Observer = field(default_factory=Observer)
    gateway: LocalGateway | None = None  # the caller's, to start early or to share between runs
    stop_signals: Sequence[signal.Signals] = ()  # each stops the run as Ctrl-C does


def run(request: RunRequest, out: Path | None = None, context: RunContext | None = None) -> RunResult:
    """Runs the trials, and stores them in `out`, or else in a new folder."""
    plan = plan_new_run(request)
    add_locks = partial(keep_locks, plan.frameworks)
    with create_run(out or new_run_folder(), plan.manifest(), plan.arenas, add_locks) as store:
        return _complete(plan, store, request, context or RunContext())


def resume(request: RunRequest, folder: Path | None = None, context: RunContext | None = None) -> RunResult:
    """Runs the trials that `folder` lacks, or else those that the latest run lacks."""
    with reopen_run(folder or latest_run()) as store:
        return _complete(plan_resumed_run(request, store), store, request, context or RunContext())


def _complete(plan: Plan, store: Store, request: RunRequest, context: RunContext) -> RunResult:
    live = LiveRun(Provider(request.upstream, plan.settings.key_env), store) if request.upstream else None
    context.observer.started(store, live.terms() if live else None)
    try:
        asyncio.run(_execute(plan, store, request, context, live))
    except BaseException as error:
        context.observer.stopped(store)
        if isinstance(error, asyncio.CancelledError):
            raise KeyboardInterrupt from None
        raise
    report = RunReport(store)
    context.observer.finished(report)
    write_html(report, store.folder / PAGE)
    return RunResult(store.folder, report.scores)


@contextlib.contextmanager
def _python_tools(plan: Plan) -> Iterator[None]:
    used = [(task, tool, tool.python) for task in plan.tasks for tool in task.tools.values() if tool.python]
    variables = {name for _, tool, _ in used for name in tool.variables}
    with tool_process(sorted({target for _, _, target in used}), variables) as urls:
        for task, tool, target in used:
            task.function_urls[tool.name] = urls[target]
        yield


async def _execute(
    plan: Plan, store: Store, request: RunRequest, context: RunContext, live: LiveRun | None
) -> None:
    task, settings = asyncio.current_task(), plan.settings
    assert task
    for ending in context.stop_signals:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
    concurrency, workers = request.concurrency, request.workers
    if live:
        concurrency = concurrency or DEFAULT_CONCURRENCY
        workers = workers or -(-concurrency // len(plan.frameworks))  # they wait, so cores are no guide
    async with contextlib.AsyncExitStack() as stack:
        gateway = context.gateway or stack.enter_context(LocalGateway())
        stack.enter_context(_python_tools(plan))
        progress = stack.enter_context(context.observer.progress())
        runtime = await stack.enter_async_context(
            open_runtime(plan, store.manifest, gateway, workers, progress.say)
        )
        runner: TrialRunner = run_trial
        if live:
            runner = live.run_trial
        elif settings.recording:
            recording = stack.enter_context(read_run(Path(settings.recording)))
            runner = ReplayRun(recording, settings.paced).run_trial
        await Scheduler(plan, runtime, store, progress, runner, concurrency).run()
    if live:
        live.check_cap()
