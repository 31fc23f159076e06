"""Starts or resumes a run, sees it through, and prints its report."""

import asyncio
import contextlib
import shlex
import signal
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from arena.environments.repin import keep_locks
from arena.errors import InputError
from arena.providers import Provider
from arena.python_tools import tool_process
from arena.report.page import write_html
from arena.report.run_report import RunReport
from arena.report.writers.formats import WRITERS
from arena.runner.drive_trial import TrialRunner, run_trial
from arena.runner.live import DEFAULT_CONCURRENCY, LiveRun
from arena.runner.progress import progress_display
from arena.runner.replay import ReplayRun
from arena.runner.request import RunRequest, plan_new_run, plan_resumed_run
from arena.runner.scheduler import Scheduler
from arena.runtimes.choice import describe_runtime, open_runtime
from arena.runtimes.local_gateway import LocalGateway
from arena.store import MANIFEST, RUNS, Store, create_run, new_run_folder, read_run, reopen_run
from arena.trials.plan import Plan
from arena.util.text import printable


def start_run(request: RunRequest, out: Path | None, gateway: LocalGateway) -> bool:
    """Returns whether the run is free of faults of ours."""
    plan = plan_new_run(request)
    add_locks = partial(keep_locks, plan.frameworks)
    with create_run(out or new_run_folder(), plan.manifest(), plan.arenas, add_locks) as store:
        return _run_and_report(plan, store, request, gateway)


def resume_run(request: RunRequest, folder: Path | None, gateway: LocalGateway) -> bool:
    with reopen_run(folder or _latest_run()) as store:
        return _run_and_report(plan_resumed_run(request, store), store, request, gateway)


def _latest_run() -> Path:
    manifests = list(RUNS.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise InputError(f"There is no run under {RUNS} to resume. Name one: --resume RUN.")
    return max(manifests, key=lambda path: path.stat().st_mtime).parent


def _run_and_report(plan: Plan, store: Store, request: RunRequest, gateway: LocalGateway) -> bool:
    settings, folder = plan.settings, shlex.quote(str(store.folder))
    runtime, trials = describe_runtime(settings.runtime), store.manifest.planned_trials
    live = LiveRun(Provider(request.upstream, settings.key_env), store) if request.upstream else None
    print(f"Runtime: {runtime}. Mode: {settings.mode}. Trials: {trials:,}.")
    print(printable(f"{live.terms()}\n") if live else "", flush=True)
    try:
        asyncio.run(_execute(plan, store, request, gateway, live))
    except BaseException as error:
        again = " --upstream URL" if live else ""
        print(f"Stopped. To finish: arena run --resume {folder}{again}", file=sys.stderr)
        if isinstance(error, asyncio.CancelledError):
            raise KeyboardInterrupt from None
        raise
    report = RunReport(store)
    WRITERS["table"](report, sys.stdout)
    write_html(report, store.folder / "report.html")
    print(f"Charts and evidence: {store.folder / 'report.html'}")
    print(f"To read one trial: arena show {folder} FRAMEWORK ITEM")
    return not any(score.is_our_fault for score in report.scores)


@contextlib.contextmanager
def _python_tools(plan: Plan) -> Iterator[None]:
    used = [(task, tool, tool.python) for task in plan.tasks for tool in task.tools.values() if tool.python]
    variables = {name for _, tool, _ in used for name in tool.variables}
    with tool_process(sorted({target for _, _, target in used}), variables) as urls:
        for task, tool, target in used:
            task.function_urls[tool.name] = urls[target]
        yield


async def _execute(
    plan: Plan, store: Store, request: RunRequest, gateway: LocalGateway, live: LiveRun | None
) -> None:
    task, settings = asyncio.current_task(), plan.settings
    assert task
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
    concurrency, workers = request.concurrency, request.workers
    if live:
        concurrency = concurrency or DEFAULT_CONCURRENCY
        workers = workers or -(-concurrency // len(plan.frameworks))  # they wait, so cores are no guide
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(_python_tools(plan))
        progress = stack.enter_context(progress_display())
        runtime = await stack.enter_async_context(
            open_runtime(plan, store.manifest, gateway, workers, progress.say)
        )
        run: TrialRunner = run_trial
        if live:
            run = live.run_trial
        elif settings.recording:
            run = ReplayRun(stack.enter_context(read_run(Path(settings.recording))), settings.paced).run_trial
        await Scheduler(plan, runtime, store, progress, run, concurrency).run()
    if live:
        live.check_cap()
