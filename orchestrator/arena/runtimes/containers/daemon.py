"""The Docker engine."""

import asyncio
import concurrent.futures
import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

import docker
from docker.errors import DockerException

from arena.errors import HarnessError, InputError

T = TypeVar("T")


def connect(timeout: int = 120) -> docker.DockerClient:
    try:
        return docker.from_env(timeout=timeout)
    except DockerException as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise InputError(
            f"No Docker engine answers ({cause}). Start Docker, or set DOCKER_HOST, or pass --runtime local."
        ) from None


@contextlib.contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise HarnessError(f"Docker could not {doing}: {getattr(error, 'explanation', error)}") from None


async def in_thread(work: Callable[[], T]) -> T:
    """Unlike asyncio.to_thread, lets Ctrl-C end the process during a build, which ends the build."""
    future: concurrent.futures.Future[T] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
