"""Which runtime a run uses. The Docker modules are imported late: a local run needs none of them."""

import functools
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from arena.errors import ArenaError
from arena.records import Manifest
from arena.runtimes import Runtime
from arena.runtimes.local import local_runtime
from arena.runtimes.local_gateway import LocalGateway
from arena.trials.plan import Plan


def choose_runtime(requested: str | None) -> str:
    if requested == "docker" and not _inside_stack():
        from arena.runtimes.containers import daemon

        daemon.connect()  # refuse before the run has a folder
    return requested or ("docker" if _inside_stack() or _running_stack() else "local")


def describe_runtime(name: str) -> str:
    """For the first line of a run."""
    if name != "docker":
        return name
    if _inside_stack():
        return "docker (inside the stack)"
    return f"docker (the stack {project})" if (project := _running_stack()) else "docker (its own containers)"


def open_runtime(
    plan: Plan, manifest: Manifest, gateway: LocalGateway, workers: int | None, say: Callable[[str], None]
) -> AbstractAsyncContextManager[Runtime]:
    if plan.settings.runtime != "docker":
        return local_runtime(plan.frameworks, gateway, workers, say)
    gateway.close()
    from arena.runtimes.containers.runtime import docker_runtime

    return docker_runtime(plan, manifest, workers, say, _inside_stack())


def _inside_stack() -> bool:
    return "WIREARENA_INSIDE_STACK" in os.environ


@functools.cache
def _running_stack() -> str | None:
    from arena.runtimes.containers import daemon
    from arena.runtimes.containers.stack import compose_project

    try:
        return compose_project(daemon.connect(timeout=5))
    except ArenaError:
        return None
