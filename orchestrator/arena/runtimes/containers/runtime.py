"""Gives the engine a stack's gateways and workers."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

import aiohttp
import msgspec

from arena.environments.footprints import keep_footprint
from arena.errors import Interrupted
from arena.frameworks import Framework
from arena.records import Footprint, FrameworkRecord, Manifest
from arena.runtimes.containers import daemon
from arena.runtimes.containers.daemon import in_thread
from arena.runtimes.containers.gateways import Gateways
from arena.runtimes.containers.launcher import Launcher
from arena.runtimes.containers.layout import PROJECT, gateway_fingerprint
from arena.runtimes.containers.loopback import LoopbackRelays
from arena.runtimes.containers.stack import Stack, StackFromHost, StackFromInside, compose_project
from arena.runtimes.containers.workers.pool import Host, Pool
from arena.runtimes.gateway_client import GatewayClient
from arena.runtimes.sizing import worker_count
from arena.trials.plan import Plan

# While a worker runs one job the next is already in the stream, which hides the round trips.
_JOBS_PER_WORKER = 3


class DockerRuntime:
    def __init__(
        self, plan: Plan, stack: Stack, host: Host | None, gateways: Gateways, workers: int | None
    ) -> None:
        self.gateway_count = len(gateways)
        self.most_workers = 0  # its containers are started beforehand
        self._plan = plan
        self._stack = stack
        self._host = host
        self._gateways = gateways
        self._workers = workers
        self._pools: dict[str, Pool] = {}

    def gateway(self) -> GatewayClient:
        return self._gateways.next()

    async def prepare(self, framework: Framework, record: FrameworkRecord) -> None:
        host, plan = self._host, self._plan
        size = worker_count(plan.count(framework), len(plan.frameworks), self._workers)
        pool = self._pools[framework.name] = Pool(
            framework, self._stack, host, size, self._gateways.published
        )
        worker = await pool.ready_worker()
        digest = await in_thread(lambda: host.launcher.image_of(worker.host)) if host else None
        record.image = digest or f"sources:{worker.fingerprint}"
        record.packages = worker.packages
        record.footprint = msgspec.convert(worker.footprint, Footprint)
        keep_footprint(framework, "docker", record.footprint)

    async def recover(self, interruption: Interrupted) -> None:
        """Redis and workers are waited for in the pool's start."""
        await self._gateways.find()

    def worker_count(self, framework: Framework, trials: int) -> int:
        return min(trials, self._pools[framework.name].size * _JOBS_PER_WORKER)

    def worker(self, framework: Framework) -> contextlib.nullcontext[Pool]:
        return contextlib.nullcontext(self._pools[framework.name])

    async def close(self) -> None:
        await asyncio.gather(*(pool.close() for pool in self._pools.values()))


@contextlib.asynccontextmanager
async def docker_runtime(
    plan: Plan, manifest: Manifest, workers: int | None, say: Callable[[str], None], inside: bool
) -> AsyncIterator[DockerRuntime]:
    async with contextlib.AsyncExitStack() as exits:
        host = None if inside else await _host(exits, say)
        stack: Stack = host.stack if host else StackFromInside()
        tool_urls = {url for task in plan.tasks for url in task.function_urls.values()}
        relays = exits.enter_context(contextlib.closing(LoopbackRelays(stack, tool_urls)))
        gateways = Gateways(await exits.enter_async_context(aiohttp.ClientSession()), stack, relays.route)
        await gateways.find()
        exits.callback(asyncio.create_task(gateways.keep_looking()).cancel)
        if host:
            for role in ("gateway", "redis"):
                for found in host.stack.containers(role):
                    manifest.images[role] = found["ImageID"]
        else:
            manifest.images["gateway"] = f"sources:{gateway_fingerprint()}"
        runtime = DockerRuntime(plan, stack, host, gateways, workers)
        exits.push_async_callback(runtime.close)
        yield runtime


async def _host(exits: contextlib.AsyncExitStack, say: Callable[[str], None]) -> Host:
    client = daemon.connect()
    launcher = exits.enter_context(contextlib.closing(Launcher(client, say)))
    if project := compose_project(client):
        return Host(StackFromHost(client, f"{PROJECT}={project}"), launcher)
    return Host(await in_thread(launcher.start_stack), launcher)
