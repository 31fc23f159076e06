"""What an orchestrator and a framework's workers share in Redis: the keys, the messages and the timing."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, Literal

from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

GROUP = "workers"
HEARTBEAT = 1.0
LOST_AFTER = 10  # seconds without a heartbeat
KEPT_FOR = 600  # seconds for which a key outlives its last user

# A reply is `TICKET KIND TEXT`. The text is a Result, or why the job was lost.
DONE, LOST = b"done", b"lost"
DIED = b"Its worker died."


@dataclass(frozen=True)
class Keys:
    """A worker's Redis user reaches only the keys under its queue's name."""

    queue: str
    fingerprint: str

    @property
    def jobs(self) -> str:
        """Named by the code that must run them, so that a stale worker never sees one."""
        return f"wirearena:{self.queue}:jobs:{self.fingerprint}"

    def replies(self, run: str) -> str:
        return f"wirearena:{self.queue}:replies:{run}"

    def presence(self, worker: str) -> str:
        return f"wirearena:{self.queue}:worker:{worker}"


@dataclass
class Presence:
    """What a worker says of itself at each heartbeat."""

    fingerprint: str
    host: str
    state: Literal["starting", "ready", "failed"] = "starting"
    error: str = ""
    packages: dict[str, str] = field(default_factory=dict)
    footprint: dict[str, Any] | None = None


def connect(url: str) -> Redis:
    """The client never retries: a broken connection may mean that Redis has forgotten everything."""
    # With a socket timeout it sends through asyncio.wait_for, which in 3.11 can swallow a cancellation.
    client: Redis = Redis.from_url(url, protocol=2, socket_timeout=None, max_connections=10_000)
    return client


@contextlib.asynccontextmanager
async def if_it_answers() -> AsyncIterator[None]:
    """For last words, which must not hang on a connection that has gone silent."""
    with contextlib.suppress(RedisError, TimeoutError):
        async with asyncio.timeout(2):
            yield


async def ensure_group(redis: Redis, keys: Keys) -> None:
    try:
        await redis.xgroup_create(keys.jobs, GROUP, id="0", mkstream=True)
    except ResponseError as error:
        if "BUSYGROUP" not in str(error):
            raise


async def settle(
    redis: Redis, keys: Keys, entry: bytes, fields: dict[bytes, bytes], kind: bytes, text: bytes
) -> None:
    """Replies to a job, acknowledges it and drops it from the stream: all three, or none."""
    replies = keys.replies(fields.get(b"run", b"").decode(errors="replace"))
    async with redis.pipeline(transaction=True) as steps:
        steps.rpush(replies, b" ".join([fields.get(b"ticket", b"-"), kind, text]))
        steps.expire(replies, KEPT_FOR)
        steps.xack(keys.jobs, GROUP, entry)
        steps.xdel(keys.jobs, entry)
        await steps.execute()
