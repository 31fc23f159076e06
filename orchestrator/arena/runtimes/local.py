"""The local runtime: a gateway process and worker processes on this machine."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Callable

import aiohttp

from arena.environments.footprints import keep_footprint, kept_footprint
from arena.environments.venv import Environment
from arena.errors import HarnessError, Interrupted
from arena.frameworks import Framework
from arena.records import Footprint, FrameworkRecord
from arena.runtimes.gateway_client import GatewayClient
from arena.runtimes.local_gateway import LocalGateway
from arena.runtimes.sizing import worker_count
from arena_worker.supervisor import Supervisor
from arena_worker.supervisor.process import StartError

_INSTALLS_AT_ONCE = 4
_SPARE_WORKERS = 2  # beyond the cores, since some are always waiting


class LocalRuntime:
    gateway_count = 1

    def __init__(
        self, gateway: GatewayClient, frameworks: int, workers: int | None, say: Callable[[str], None]
    ) -> None:
        self._gateway = gateway
        self._workers = workers
        self.most_workers = 0 if workers else (os.cpu_count() or 1) + _SPARE_WORKERS
        self._frameworks = frameworks
        self._say = say
        self._installs = asyncio.Semaphore(_INSTALLS_AT_ONCE)
        self._measured: dict[str, Supervisor] = {}  # each goes on as its framework's first worker

    def gateway(self) -> GatewayClient:
        return self._gateway

    async def prepare(self, framework: Framework, record: FrameworkRecord) -> None:
        async with self._installs:
            environment = await _installed(framework, self._say)
        record.packages = environment.packages()
        record.footprint = kept_footprint(framework, "local")
        if record.footprint is None:
            supervisor = self._measured[framework.name] = Supervisor(environment.launch)
            record.footprint = await _measure(framework, supervisor)

    async def close(self) -> None:
        for supervisor in self._measured.values():
            await supervisor.stop()

    async def recover(self, interruption: Interrupted) -> None:
        raise interruption  # nothing restarts the gateway's process

    def worker_count(self, framework: Framework, trials: int) -> int:
        return worker_count(trials, self._frameworks, self._workers, framework.declaration.workers)

    @contextlib.asynccontextmanager
    async def worker(self, framework: Framework) -> AsyncIterator[Supervisor]:
        supervisor = self._measured.pop(framework.name, None) or Supervisor(Environment(framework).launch)
        try:
            yield supervisor
        finally:
            await supervisor.stop()


async def measure_footprints(frameworks: list[Framework], say: Callable[[str], None]) -> None:
    for framework in frameworks:
        supervisor = Supervisor((await _installed(framework, say)).launch)
        say(f"Measuring {framework.name}")
        try:
            await _measure(framework, supervisor)
        except StartError as error:
            raise HarnessError(f"Could not start {framework.name}: {error}") from None
        finally:
            await supervisor.stop()


async def _installed(framework: Framework, say: Callable[[str], None]) -> Environment:
    environment = Environment(framework)
    if not environment.is_built:
        say(f"Installing {framework.name} {framework.version}".rstrip() + ", once")
        await environment.build()
    return environment


async def _measure(framework: Framework, supervisor: Supervisor) -> Footprint:
    await supervisor.start()  # the first start compiles bytecode, which is no cost of importing
    await supervisor.stop()
    await supervisor.start()
    footprint = Footprint(**supervisor.footprint())
    keep_footprint(framework, "local", footprint)
    return footprint


@contextlib.asynccontextmanager
async def local_runtime(
    frameworks: list[Framework], gateway: LocalGateway, workers: int | None, say: Callable[[str], None]
) -> AsyncIterator[LocalRuntime]:
    async with aiohttp.ClientSession() as session:
        client = GatewayClient(session, gateway.start(), gateway.secret)
        runtime = LocalRuntime(client, len(frameworks), workers, say)
        try:
            yield runtime
        finally:
            await runtime.close()
