"""Feeds a supervisor from a Redis Streams consumer group."""

import asyncio
import contextlib
import json
import logging
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.exceptions import RedisError

from arena_worker import queueing
from arena_worker.job import Job
from arena_worker.queueing import DONE, GROUP, HEARTBEAT, KEPT_FOR, LOST, LOST_AFTER, Keys, Presence
from arena_worker.supervisor import StartError, Supervisor

_RESTART_AFTER = 30.0
# Under cgroup v2 and v1.
_MEMORY_EVENTS = [Path("/sys/fs/cgroup/memory.events"), Path("/sys/fs/cgroup/memory/memory.oom_control")]

log = logging.getLogger(__name__)


class Consumer:
    def __init__(
        self,
        supervisor: Supervisor,
        keys: Keys,
        presence: Presence,
        remote: bool,
        healthy: Callable[[], None],
    ) -> None:
        """A remote worker is outside the stack's network, and reaches gateways at their published ports."""
        self._supervisor = supervisor
        self._keys = keys
        self._presence = presence
        self._remote = remote
        self._healthy = healthy
        self._name = f"{presence.host}-{secrets.token_hex(4)}"
        self._held: tuple[bytes, asyncio.Task[tuple[bytes, bytes]]] | None = None
        self._changed = asyncio.Event()
        self._reached = ""
        self._memory_kills = _memory_kills()

    async def serve(self, url: str) -> None:
        """Runs until it is cancelled, through any number of Redis restarts."""
        while True:
            try:
                async with queueing.connect(url) as redis:
                    await self._serve_connected(redis)
            except* (RedisError, TimeoutError) as errors:
                log.warning("Redis: %s", errors.exceptions[0])
            await asyncio.sleep(HEARTBEAT / 2)

    async def _serve_connected(self, redis: Redis) -> None:
        await queueing.ensure_group(redis, self._keys)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._beat(redis))
                while True:
                    await self._get_ready()
                    await self._take_job(redis)
        except asyncio.CancelledError:
            with contextlib.suppress(RedisError):
                await redis.delete(self._keys.presence(self._name))
            raise

    async def _get_ready(self) -> None:
        while True:
            try:
                await self._supervisor.start()
                break
            except StartError as error:
                log.error("The framework does not start:\n%s", error)
                self._announce(state="failed", error=str(error))
                await asyncio.sleep(_RESTART_AFTER)
        if self._presence.state != "ready":
            self._announce(state="ready", error="", footprint=self._supervisor.footprint())
            log.info("Ready")

    def _announce(self, **changes: Any) -> None:
        self._presence = replace(self._presence, **changes)
        self._changed.set()

    async def _beat(self, redis: Redis) -> None:
        while True:
            self._changed.clear()
            async with asyncio.timeout(LOST_AFTER):
                presence = json.dumps(vars(self._presence))
                await redis.set(self._keys.presence(self._name), presence, ex=LOST_AFTER)
            await redis.expire(self._keys.jobs, KEPT_FOR)
            if self._held:
                entry, work = self._held
                # Claiming our own job resets its idle time. If it is gone, its run has given it up.
                if not await redis.xclaim(self._keys.jobs, GROUP, self._name, 0, [entry], justid=True):
                    work.cancel()
            if self._presence.state == "ready":
                self._healthy()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT):
                    await self._changed.wait()

    async def _take_job(self, redis: Redis) -> None:
        found: Any = await redis.xreadgroup(GROUP, self._name, {self._keys.jobs: ">"}, count=1, block=2000)
        if not found:
            return
        [(_, [(entry, fields)])] = found
        work = asyncio.create_task(self._work(fields))
        self._held = entry, work
        try:
            await asyncio.wait([work])
        except asyncio.CancelledError:
            work.cancel()
            await asyncio.wait([work])
            with contextlib.suppress(RedisError):
                await queueing.settle(redis, self._keys, entry, fields, LOST, b"Its worker was stopped.")
            raise
        finally:
            self._held = None
        if not work.cancelled():
            await queueing.settle(redis, self._keys, entry, fields, *work.result())

    async def _work(self, fields: dict[bytes, bytes]) -> tuple[bytes, bytes]:
        """Tells faults of the container and its network from the framework's own."""
        job = Job.from_json(fields[b"job"])
        if self._remote:
            job = replace(job, trial_url=fields[b"published_url"].decode())
        gateway = urlsplit(job.trial_url).netloc
        if gateway == self._reached or await self._reach(gateway):
            try:
                result = await self._supervisor.run(job)
            except StartError:
                return LOST, b"Its worker could not start the framework."
            if result.status in ("answered", "paused"):
                return DONE, result.to_json()
            before, self._memory_kills = self._memory_kills, _memory_kills()
            if result.status == "crashed" and self._memory_kills != before:
                return LOST, b"Its worker reached the container's memory limit (WIREARENA_WORKER_MEMORY)."
            if await self._reach(gateway):
                return DONE, result.to_json()
        return LOST, f"The worker on {self._presence.host} cannot reach the gateway at {gateway}.".encode()

    async def _reach(self, gateway: str) -> bool:
        address = urlsplit(f"//{gateway}")
        try:
            async with asyncio.timeout(LOST_AFTER / 2):
                _, connection = await asyncio.open_connection(address.hostname, address.port)
        except OSError:
            self._reached = ""
            return False
        connection.close()
        self._reached = gateway
        return True


def _memory_kills() -> list[str]:
    lines = (line for path in _MEMORY_EVENTS if path.exists() for line in path.read_text().splitlines())
    return [line for line in lines if line.startswith("oom_kill ")]
