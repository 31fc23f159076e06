"""The orchestrator's end of one framework's queue: sends jobs, takes replies, and notices what was lost."""

import asyncio
import contextlib
import itertools
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import msgspec
from redis.asyncio import Redis
from redis.exceptions import RedisError

from arena.errors import HarnessError, Interrupted
from arena.runtimes.containers.layout import RECIPES
from arena_worker.container import redis_keys
from arena_worker.container.redis_keys import DONE, GROUP, HEARTBEAT, LOST, LOST_AFTER, Keys, Presence
from arena_worker.job import Job, Result

_EAGER_POLL = 0.1


@dataclass
class _Waiting:
    reply: asyncio.Future[tuple[bytes, bytes]]
    entry: bytes | str | None = None
    stranded_since: float | None = None


class Queue:
    def __init__(
        self, keys: Keys, redis_url: Callable[[], Awaitable[str]], password: str | None = None
    ) -> None:
        """With a password the queue is this run's own, and has a Redis user for as long as it lasts."""
        self.keys = keys
        self.workers: list[Presence] = []  # those that hold the right code
        self.stale_workers: list[Presence] = []
        self.outage: str | None = "Redis has not answered yet."
        self._redis_url = redis_url
        self._password = password
        self._run = secrets.token_hex(8)
        self._tickets = itertools.count()
        self._waiting: dict[bytes, _Waiting] = {}
        self._abandoned: list[bytes | str] = []
        self._redis: Redis | None = None
        self._task = asyncio.create_task(self._stay_connected())

    @property
    def ready_workers(self) -> list[Presence]:
        return [worker for worker in self.workers if worker.state == "ready"]

    async def run(self, job: Job, published_url: str) -> Result:
        if not self._redis:
            raise Interrupted(self.outage)
        ticket = b"%d" % next(self._tickets)
        waiting = self._waiting[ticket] = _Waiting(asyncio.get_running_loop().create_future())
        fields: Any = {
            "run": self._run,
            "ticket": ticket,
            "job": job.to_json(),
            "published_url": published_url,
        }
        kind = LOST
        try:
            waiting.entry = await self._redis.xadd(self.keys.jobs, fields)
            kind, text = await waiting.reply
            if kind == DONE:
                return Result.from_json(text)
            raise Interrupted(text.decode(errors="replace"))
        except RedisError as error:
            raise Interrupted(f"Redis: {error}") from None
        except (ValueError, TypeError, AttributeError):
            raise Interrupted("Its worker's reply cannot be read.") from None
        finally:
            del self._waiting[ticket]
            if kind != DONE and waiting.entry:
                self._abandoned.append(waiting.entry)

    async def close(self) -> None:
        redis = self._redis
        self._task.cancel()
        await asyncio.wait([self._task])
        self._lose_all("Its queue was closed.")
        if not redis:
            return
        async with redis_keys.if_it_answers(), redis:
            await self._withdraw(redis)
            await redis.delete(self.keys.replies(self._run))
            if self._password:
                await redis.acl_deluser(self.keys.queue)
                await redis.delete(self.keys.jobs)

    async def _stay_connected(self) -> None:
        while True:
            try:
                async with redis_keys.connect(await self._redis_url()) as redis, asyncio.TaskGroup() as group:
                    async with asyncio.timeout(LOST_AFTER):
                        await self._set_up(redis)
                    group.create_task(self._take_replies(redis))
                    group.create_task(self._watch(redis))
            except* (RedisError, TimeoutError, HarnessError) as errors:
                self.outage = f"Redis was lost: {str(errors.exceptions[0]) or 'it does not answer.'}"
            self._redis, self.workers, self.stale_workers = None, [], []
            self._lose_all(str(self.outage))
            await asyncio.sleep(2 * _EAGER_POLL)

    async def _set_up(self, redis: Redis) -> None:
        await redis_keys.ensure_group(redis, self.keys)
        if self._password:
            rules = (RECIPES / "worker.acl").read_text().replace("QUEUE", self.keys.queue).split()
            user = ["ACL", "SETUSER", self.keys.queue, "on", f">{self._password}", *rules]
            await redis.execute_command(*user)  # type: ignore[no-untyped-call]

    async def _take_replies(self, redis: Redis) -> None:
        while True:
            popped: Any = await redis.blpop([self.keys.replies(self._run)])
            ticket, _, rest = popped[1].partition(b" ")
            kind, _, text = rest.partition(b" ")
            if waiting := self._waiting.get(ticket):
                _answer(waiting, kind, text)

    async def _watch(self, redis: Redis) -> None:
        while True:
            async with asyncio.timeout(LOST_AFTER):
                await self._withdraw(redis)
                await self._call_roll(redis)
                self._redis, self.outage = redis, None
                await self._reclaim(redis)
                self._notice_stranded(bool(self.workers and await redis.xlen(self.keys.jobs)))
                await redis.expire(self.keys.jobs, redis_keys.KEPT_FOR)
            await asyncio.sleep(HEARTBEAT if self.ready_workers else _EAGER_POLL)

    async def _withdraw(self, redis: Redis) -> None:
        """A worker drops a job that has left the stream."""
        if entries := self._abandoned[:]:
            await redis.xack(self.keys.jobs, GROUP, *entries)
            await redis.xdel(self.keys.jobs, *entries)
            del self._abandoned[: len(entries)]

    async def _call_roll(self, redis: Redis) -> None:
        names = {name async for name in redis.scan_iter(self.keys.presence("*"), count=1000)}
        present = []
        for text in await redis.mget(names) if names else []:
            with contextlib.suppress(msgspec.DecodeError):
                present.append(msgspec.json.decode(text or b"", type=Presence))
        self.workers = [worker for worker in present if worker.fingerprint == self.keys.fingerprint]
        self.stale_workers = [worker for worker in present if worker.fingerprint != self.keys.fingerprint]

    async def _reclaim(self, redis: Redis) -> None:
        """Hands a dead worker's job back to its run, whichever that is: the trial may be half done."""
        _, claimed, *_ = await redis.xautoclaim(self.keys.jobs, GROUP, "orchestrator", LOST_AFTER * 1000)
        for entry, fields in claimed:
            await redis_keys.settle(redis, self.keys, entry, fields, LOST, redis_keys.DIED)

    def _notice_stranded(self, is_moving: bool) -> None:
        now = asyncio.get_running_loop().time()
        can_start = any(worker.state != "failed" for worker in self.workers)
        for waiting in self._waiting.values():
            waiting.stranded_since = None if is_moving and can_start else waiting.stranded_since or now
            if waiting.stranded_since and now - waiting.stranded_since > LOST_AFTER / 2:
                _answer(waiting, LOST, b"No worker took its job.")

    def _lose_all(self, reason: str) -> None:
        for waiting in self._waiting.values():
            _answer(waiting, LOST, reason.encode())


def _answer(waiting: _Waiting, kind: bytes, text: bytes) -> None:
    if not waiting.reply.done():
        waiting.reply.set_result((kind, text))
