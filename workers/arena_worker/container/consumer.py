"""Feeds a supervisor from a Redis Streams consumer group."""

import asyncio
import contextlib
import json
import logging
import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.exceptions import RedisError

from arena_worker.container import redis_keys
from arena_worker.container.cgroup import Limits
from arena_worker.container.redis_keys import (
    DONE,
    GROUP,
    HEARTBEAT,
    KEPT_FOR,
    LOST,
    LOST_AFTER,
    Keys,
    Presence,
)
from arena_worker.job import Job
from arena_worker.supervisor import Supervisor
from arena_worker.supervisor.process import StartError

_RESTART_AFTER = 30.0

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
        # A container keeps its name when it restarts. Remote ones may share their machine's.
        self._name = f"{presence.host}-{secrets.token_hex(4)}" if remote else presence.host
        self._held: tuple[bytes, asyncio.Task[tuple[bytes, bytes]]] | None = None
        self._changed = asyncio.Event()
        self._reached: set[str] = set()
        self._limits = Limits()
        self._complaint = ""

    async def serve(self, url: str) -> None:
        """Runs until it is cancelled, through any number of Redis restarts."""
        while True:
            try:
                async with redis_keys.connect(url) as redis:
                    await self._serve_connected(redis)
            except* (RedisError, TimeoutError) as errors:
                self._complain(f"Redis: {str(errors.exceptions[0]) or 'it does not answer.'}")
            await asyncio.sleep(HEARTBEAT / 2)

    async def _serve_connected(self, redis: Redis) -> None:
        async with asyncio.timeout(LOST_AFTER):
            await redis_keys.ensure_group(redis, self._keys)
            await self._hand_back(redis)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._beat(redis))
                while True:
                    await self._get_ready()
                    await self._take_job(redis)
        except asyncio.CancelledError:
            async with redis_keys.if_it_answers():
                await redis.delete(self._keys.presence(self._name))
            raise

    async def _hand_back(self, redis: Redis) -> None:
        """The job that it held before a restart, which would otherwise wait to be reclaimed."""
        found: Any = await redis.xreadgroup(GROUP, self._name, {self._keys.jobs: "0"})
        for _, entries in found:
            for entry, fields in entries:
                await redis_keys.settle(redis, self._keys, entry, fields, LOST, redis_keys.DIED)

    def _complain(self, complaint: str) -> None:
        """Not at every retry: by default the engine keeps a container's whole log."""
        if complaint != self._complaint:
            log.warning(complaint)
        self._complaint = complaint

    async def _get_ready(self) -> None:
        while True:
            try:
                await self._supervisor.start()
                break
            except StartError as error:
                self._complain(f"The framework does not start:\n{error}")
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
        self._complaint = ""
        work = asyncio.create_task(self._work(fields))
        self._held = entry, work
        try:
            await asyncio.wait([work])
        except asyncio.CancelledError:
            work.cancel()
            await asyncio.wait([work])
            async with redis_keys.if_it_answers():
                await redis_keys.settle(redis, self._keys, entry, fields, LOST, b"Its worker was stopped.")
            raise
        finally:
            self._held = None
        if not work.cancelled():
            await redis_keys.settle(redis, self._keys, entry, fields, *work.result())

    async def _work(self, fields: dict[bytes, bytes]) -> tuple[bytes, bytes]:
        """Tells faults of the container and its network from the framework's own."""
        job = Job.from_json(fields[b"job"])
        if self._remote:
            job = replace(job, trial_url=fields[b"published_url"].decode())
        gateway = urlsplit(job.trial_url).netloc
        if gateway in self._reached or await self._reach(gateway):
            self._limits.begin_job()
            try:
                result = await self._supervisor.run(job)
            except StartError:
                return LOST, b"Its worker could not start the framework."
            limit = self._limits.reached()
            if limit or self._limits.is_filling_up():
                await self._supervisor.stop()  # which frees what it has piled up, and removes its HOME
                self._limits.note_room()
            if limit:
                return LOST, f"Its worker reached the container's {limit}.".encode()
            if result.status in ("answered", "paused", "cancelled") or await self._reach(gateway):
                return DONE, result.to_json()
        return LOST, f"The worker on {self._presence.host} cannot reach the gateway at {gateway}.".encode()

    async def _reach(self, gateway: str) -> bool:
        address = urlsplit(f"//{gateway}")
        try:
            async with asyncio.timeout(LOST_AFTER / 2):
                _, connection = await asyncio.open_connection(address.hostname, address.port)
        except OSError:
            self._reached.discard(gateway)
            return False
        connection.close()
        self._reached.add(gateway)
        return True
