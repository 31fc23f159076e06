"""What a framework tries to contact, with its telemetry switches unset.

This runs only in a container with no route out. A proxy of ours records each attempt, and refuses it.
For clients that ignore it, the host notes each name that is looked up: on an internal network the engine
answers those itself, and passes none on to a name server.
"""

import asyncio
import contextlib
import os
import socket
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from arena_worker.host.loop import LOOKUPS
from arena_worker.job import Job, Result
from arena_worker.supervisor.process import Launch, WarmProcess

_LINGER = 2.0  # for what a background thread sends after the answer


@dataclass(frozen=True)
class _Watched(Launch):
    proxy: str = ""
    gateway: str = ""
    lookups: str = ""
    silenced: bool = False

    def environment(self, home: str) -> dict[str, str]:
        variables = super().environment(home)
        if not self.silenced:
            variables = {
                name: variables[name] for name in variables.keys() - {"DO_NOT_TRACK", *self.variables}
            }
        for name, value in (
            ("http_proxy", self.proxy),
            ("https_proxy", self.proxy),
            ("no_proxy", self.gateway),
        ):
            variables[name] = variables[name.upper()] = value
        return variables | {LOOKUPS: self.lookups}


async def run_watched(launch: Launch, job: Job) -> Result:
    """In a process of its own, since much is sent at import. The hardened profile keeps the switches."""
    if os.environ.get("WIREARENA_SEALED") != "1":  # set only for a worker on the internal network
        return Result("unsupported", error="egress is watched only in a container with no route out")
    gateway = urlsplit(job.trial_url).hostname or ""
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as lookups:
        async with _refusing_proxy() as (proxy, contacts):
            watched = _Watched(
                **vars(launch), proxy=proxy, gateway=gateway, lookups=lookups.name, silenced=job.hardened
            )
            supervisor = WarmProcess(watched)
            try:
                result = await supervisor.run(job)
                await asyncio.sleep(_LINGER)
            finally:
                await supervisor.stop()
        contacts.update(lookups.read().split())
    return replace(
        result, contacts=sorted(contacts - {gateway, "127.0.0.1", "localhost", socket.gethostname()})
    )


@contextlib.asynccontextmanager
async def _refusing_proxy() -> AsyncIterator[tuple[str, set[str]]]:
    contacts: set[str] = set()

    async def refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, IndexError):
            target = (await reader.readline()).decode("latin-1").split()[1]
            contacts.add(urlsplit(target if "://" in target else f"//{target}").hostname or target)
            writer.write(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
            await writer.drain()

    with contextlib.closing(await asyncio.start_server(refuse, "127.0.0.1")) as proxy:
        yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}", contacts
