"""A worker container's program. The paths are those of images/worker.Dockerfile."""

import asyncio
import contextlib
import logging
import os
import signal
import socket
import sys
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

from arena_worker.container.consumer import Consumer
from arena_worker.container.fingerprint import FRAMEWORKS, worker_fingerprint
from arena_worker.container.redis_keys import Keys, Presence
from arena_worker.supervisor import Supervisor
from arena_worker.supervisor.footprint import installed_packages
from arena_worker.supervisor.process import Launch

ENVIRONMENT = Path("/opt/framework")
NAME = Path("/opt/wirearena/name")
PASSWORD = Path("/keys/redis")
HEALTH = Path("/tmp/healthy")
STACK_REDIS = "redis"


def redis_url() -> str:
    if url := os.environ.get("WIREARENA_REDIS_URL"):
        return url
    if not PASSWORD.exists():
        sys.exit("Set WIREARENA_REDIS_URL. On the stack's host, `arena invite FRAMEWORK` prints it.")
    return f"redis://{NAME.read_text()}:{PASSWORD.read_text()}@{STACK_REDIS}"


async def main(url: str) -> None:
    address = urlsplit(url)
    folder = FRAMEWORKS / NAME.read_text()
    variables = tomllib.loads((folder / "framework.toml").read_text("utf-8-sig")).get("environment", {})
    supervisor = Supervisor(Launch(ENVIRONMENT / "bin" / "python", folder, variables))
    keys = Keys(address.username or "", worker_fingerprint(folder))
    presence = Presence(keys.fingerprint, socket.gethostname(), packages=installed_packages(ENVIRONMENT))
    consumer = Consumer(supervisor, keys, presence, address.hostname != STACK_REDIS, HEALTH.touch)
    serving = asyncio.create_task(consumer.serve(url))
    for ending in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(ending, serving.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await serving
    await supervisor.stop()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    asyncio.run(main(redis_url()))
