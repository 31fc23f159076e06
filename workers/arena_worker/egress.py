"""What a framework tries to contact, with its telemetry switches unset.

This runs only in a container with no route out. A proxy and a name server of ours record each attempt, and
refuse it. They forward nothing.
"""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from arena_worker.job import Job, Result
from arena_worker.supervisor import Launch, Supervisor

_LINGER = 2.0  # for what a background thread sends after the answer
_QUESTION_START = 12
_NO_SUCH_NAME = b"\x81\x83\x00\x01" + bytes(6)  # a reply's flags and counts


@dataclass(frozen=True)
class _Watched(Launch):
    proxy: str = ""
    gateway: str = ""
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
        return variables


async def run_watched(launch: Launch, job: Job) -> Result:
    """In a process of its own, since much is sent at import. The hardened profile keeps the switches."""
    if os.environ.get("WIREARENA_SEALED") != "1":  # set only for a worker on the internal network
        return Result("unsupported", error="egress is watched only in a container with no route out")
    gateway = urlsplit(job.trial_url).hostname or ""
    async with _sinks() as (proxy, contacts):
        supervisor = Supervisor(_Watched(**vars(launch), proxy=proxy, gateway=gateway, silenced=job.hardened))
        try:
            result = await supervisor.run_plainly(job)
            await asyncio.sleep(_LINGER)
        finally:
            await supervisor.stop()
    return replace(result, contacts=sorted(contacts - {gateway}))


@contextlib.asynccontextmanager
async def _sinks() -> AsyncIterator[tuple[str, set[str]]]:
    contacts: set[str] = set()

    async def refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, IndexError):
            target = (await reader.readline()).decode("latin-1").split()[1]
            contacts.add(urlsplit(target if "://" in target else f"//{target}").hostname or target)
            writer.write(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
            await writer.drain()

    loop = asyncio.get_running_loop()
    names, _ = await loop.create_datagram_endpoint(lambda: _NameSink(contacts), local_addr=("127.0.0.1", 53))
    with (
        contextlib.closing(names),
        contextlib.closing(await asyncio.start_server(refuse, "127.0.0.1")) as proxy,
    ):
        yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}", contacts


class _NameSink(asyncio.DatagramProtocol):
    """For clients that ignore the proxy variables."""

    def __init__(self, contacts: set[str]) -> None:
        self._contacts = contacts

    def connection_made(self, transport: asyncio.DatagramTransport) -> None:  # type: ignore[override]
        self._transport = transport

    def datagram_received(self, data: bytes, addr: tuple[str, int]) -> None:
        labels, at = [], _QUESTION_START
        while at < len(data) and data[at]:
            labels.append(data[at + 1 : at + 1 + data[at]].decode("latin-1"))
            at += data[at] + 1
        self._contacts.add(".".join(labels).lower())
        self._transport.sendto(data[:2] + _NO_SUCH_NAME + data[_QUESTION_START : at + 5], addr)
