"""Starts or resumes a run, sees it through, and prints its report."""

import asyncio
import secrets
import shlex
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.arena_files import load_arenas
from arena.engine import Engine
from arena.errors import InputError
from arena.frameworks import load_frameworks
from arena.plan import Plan
from arena.progress import progress_display
from arena.records import Settings
from arena.report.formats import WRITERS
from arena.report.run_report import RunReport
from arena.runtimes.choice import choose_runtime, describe_runtime, open_runtime
from arena.store import MANIFEST, Store, create_run, reopen_run

RUNS = Path("results", "runs")


@dataclass(frozen=True)
class Request:
    arenas: Sequence[str]
    frameworks: Sequence[str]
    settings: dict[str, Any]  # only those that the user gave
    workers: int | None


def start_run(request: Request, out: Path | None) -> bool:
    """Returns whether the run is free of faults of ours."""
    settings = Settings(**request.settings)
    settings.runtime = choose_runtime(request.settings.get("runtime"))
    plan = Plan(settings, load_arenas(request.arenas), load_frameworks(request.frameworks))
    folder = out or RUNS / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    with create_run(folder, plan.manifest(), plan.arenas) as store:
        return _see_through(plan, store, request)


def resume_run(request: Request, folder: Path | None) -> bool:
    with reopen_run(folder or _latest_run()) as store:
        stored = store.manifest
        frameworks = load_frameworks(
            request.frameworks or [each.reference for each in stored.frameworks.values()]
        )
        plan = Plan(
            stored.settings, load_arenas(request.arenas) if request.arenas else store.arenas, frameworks
        )
        if difference := _difference(plan, store, request):
            raise InputError(f"Cannot resume {store.folder}: {difference}. Start a new run.")
        return _see_through(plan, store, request)


def _latest_run() -> Path:
    manifests = list(RUNS.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise InputError(f"There is no run under {RUNS} to resume. Name one: --resume RUN.")
    return max(manifests, key=lambda path: path.stat().st_mtime).parent


def _difference(plan: Plan, store: Store, request: Request) -> str | None:
    """One run must not mix trials that were made in different ways."""
    stored, wanted = store.manifest, plan.manifest()
    for name, value in request.settings.items():
        if getattr(stored.settings, name) != value:
            return f"it was started with {name} {getattr(stored.settings, name)}, not {value}"
    if wanted.arena_hashes != stored.arena_hashes:
        return "it was started with other arenas, or their contents have changed"
    if wanted.frameworks.keys() != stored.frameworks.keys():
        return f"it was started with the frameworks {', '.join(stored.frameworks)}"
    has_results = {framework for framework, *_ in store.finished()}
    for name, now in wanted.frameworks.items():
        then = stored.frameworks[name]
        if (now.lock_hash, now.adapter_hash) != (then.lock_hash, then.adapter_hash):
            if name in has_results or now.version != then.version:
                return f"the lock file or the adapter of {name} has changed"
            stored.frameworks[name] = now  # it never ran, and has since been mended
    return None


def _see_through(plan: Plan, store: Store, request: Request) -> bool:
    settings, folder = plan.settings, shlex.quote(str(store.folder))
    runtime, trials = describe_runtime(settings.runtime), store.manifest.planned_trials
    print(f"Runtime: {runtime}. Mode: {settings.mode}. Trials: {trials:,}.\n", flush=True)
    try:
        asyncio.run(_execute(plan, store, request))
    except BaseException as error:
        print(f"\nStopped. To finish: arena run --resume {folder}", file=sys.stderr)
        if isinstance(error, asyncio.CancelledError):
            raise KeyboardInterrupt from None
        raise
    report = RunReport(store)
    WRITERS["table"](report, sys.stdout)
    print(f"The run is in {folder}. To read one trial: arena show {folder} FRAMEWORK ITEM")
    return not any(score.is_our_fault for score in report.scores)


async def _execute(plan: Plan, store: Store, request: Request) -> None:
    task = asyncio.current_task()
    assert task
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(ending, task.cancel)
    with progress_display() as progress:
        async with open_runtime(plan, store.manifest, request.workers, progress.say) as runtime:
            await Engine(plan, runtime, store, progress).run()
