"""Which runtime a run uses."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from arena.plan import Plan
from arena.records import Manifest
from arena.runtimes import Runtime
from arena.runtimes.local import local_runtime


def choose_runtime(requested: str | None) -> str:
    return requested or "local"


def describe_runtime(name: str) -> str:
    """For the first line of a run."""
    return name


def open_runtime(
    plan: Plan, manifest: Manifest, workers: int | None, say: Callable[[str], None]
) -> AbstractAsyncContextManager[Runtime]:
    return local_runtime(plan.frameworks, workers, say)
