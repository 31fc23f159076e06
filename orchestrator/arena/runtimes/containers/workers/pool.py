"""One framework's workers: the stack's if it has any, or else containers that the run starts."""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from arena.errors import HarnessError, InputError
from arena.frameworks import BUILT_IN, Framework
from arena.runtimes.containers.daemon import in_thread
from arena.runtimes.containers.images import queue_name
from arena.runtimes.containers.launcher import Launcher
from arena.runtimes.containers.layout import REBUILD
from arena.runtimes.containers.stack import Stack, StackFromHost
from arena.runtimes.containers.workers.queue import Queue
from arena_worker.container.fingerprint import worker_fingerprint
from arena_worker.container.redis_keys import LOST_AFTER, Keys, Presence
from arena_worker.job import Job, Result
from arena_worker.supervisor.process import StartError

PATIENCE = 60.0  # seconds to wait for a container that is starting or restarting
_MOST_LAUNCHES = 5


@dataclass(frozen=True)
class Host:
    """What a run can do where it has a Docker engine."""

    stack: StackFromHost
    launcher: Launcher


class Pool:
    def __init__(
        self, framework: Framework, stack: Stack, host: Host | None, size: int, publish: Callable[[str], str]
    ) -> None:
        """`size` is how many containers to start, if it comes to that."""
        self._framework = framework
        self._stack = stack
        self._host = host
        self._size = size
        self._publish = publish
        self._launches = 0
        self._has_served = False
        self._searching = asyncio.Lock()
        self._failure: StartError | None = None
        self._queue = Queue(
            Keys(queue_name(framework), worker_fingerprint(framework.folder)), self._redis_url
        )

    @property
    def size(self) -> int:
        return max(len(self._queue.workers), self._size if self._launches else 1)

    async def ready_worker(self) -> Presence:
        if not self._queue.ready_workers:
            async with self._searching:
                await self._search()
        self._has_served = True
        return self._queue.ready_workers[0]

    async def start(self) -> None:
        await self.ready_worker()

    async def run(self, job: Job) -> Result:
        return await self._queue.run(job, self._publish(job.trial_url))

    async def close(self) -> None:
        await self._queue.close()

    async def _search(self) -> None:
        grace = None if self._queue.ready_workers else await self._grace()
        last_connected = last_seen = time.monotonic()
        while not self._queue.ready_workers:
            queue, now = self._queue, time.monotonic()
            if self._failure:
                raise self._failure
            if queue.outage:
                last_seen = now
                if now - last_connected > PATIENCE:
                    raise HarnessError(queue.outage)
            else:
                last_connected = now
                if queue.workers:
                    last_seen = now
                    if all(worker.state == "failed" for worker in queue.workers):
                        raise StartError(queue.workers[0].error.strip() or "its worker gives no reason")
                elif now - last_seen >= (LOST_AFTER / 5 if queue.stale_workers else grace or 0):
                    await self._launch()
                    grace, last_connected, last_seen = PATIENCE, time.monotonic(), time.monotonic()
            await asyncio.sleep(0.02)

    async def _grace(self) -> float:
        """How long to wait for a worker to announce itself, before starting one."""
        host, name = self._host, self._framework.name
        if self._framework.folder.parent != BUILT_IN and not self._has_served:
            return 0
        if not host:
            return PATIENCE
        if self._has_served:
            return LOST_AFTER / 2
        return PATIENCE if await in_thread(lambda: host.stack.has_worker(name)) else 0

    async def _launch(self) -> None:
        host, name = self._host, self._framework.name
        if self._queue.stale_workers:
            raise InputError(f"The stack's {name} worker was built from other locks or code. {REBUILD}")
        if not host:
            self._failure = StartError(
                "the stack has no worker for it, and only a run on the host can add one"
            )
        elif self._launches == _MOST_LAUNCHES:
            self._failure = StartError("its containers keep ending")
        else:
            self._launches += 1
            image = await in_thread(lambda: host.launcher.build_worker(self._framework))
            # A queue of its own: other runs must not come to rely on containers that leave with this one.
            keys = Keys(f"{queue_name(self._framework)}-{secrets.token_hex(4)}", self._queue.keys.fingerprint)
            password = secrets.token_hex(24)
            earlier, self._queue = self._queue, Queue(keys, self._redis_url, password)
            await earlier.close()
            url = f"redis://{keys.queue}:{password}@redis"
            await in_thread(
                lambda: host.launcher.start_workers(image, self._size, host.stack.workers_network(), url)
            )

    async def _redis_url(self) -> str:
        stack = self._stack
        return await in_thread(
            lambda: f"redis://orchestrator:{stack.secret('redis')}@{stack.redis_address()}"
        )
