"""Lets a gateway's container reach what listens on the run's loopback: an upstream, or Python tools."""

import asyncio
import contextlib
import ipaddress
import socket
from collections.abc import Callable, Collection
from urllib.parse import SplitResult, urlsplit

import psutil

from arena.errors import HarnessError, InputError
from arena.runtimes.containers.daemon import in_thread
from arena.runtimes.containers.stack import Stack, StackFromHost


class LoopbackRelays:
    """Each relay listens on the run's end of the gateways' network, and serves no one but them."""

    def __init__(self, stack: Stack, tool_urls: Collection[str]) -> None:
        self._tool_urls = tool_urls
        self._stack = stack
        self._addresses: dict[tuple[str, int], str] = {}
        self._tasks: list[asyncio.Task[None]] = []

    def route(self, upstream_url: str) -> str:
        url = urlsplit(upstream_url)
        if not url.hostname or not _is_loopback(url.hostname):
            return upstream_url
        # The orchestrator's container has its tools on its loopback, but none of the host's servers.
        is_here = isinstance(self._stack, StackFromHost) or upstream_url in self._tool_urls
        if not is_here or url.scheme != "http":
            raise InputError(
                f"The gateway runs in a container, where {url.hostname} is not this machine. Give --upstream "
                "an address that containers can reach, or use plain HTTP and run `arena` on the host."
            )
        target = url.hostname, url.port or 80
        if target not in self._addresses:
            self._addresses[target] = self._open(target)
        return _at(url, self._addresses[target])

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _open(self, target: tuple[str, int]) -> str:
        stack = self._stack
        is_rootless = isinstance(stack, StackFromHost) and stack.is_rootless()
        # A rootless engine's networks are not the host's, and it has no name for the host. Its containers
        # reach the host's own address, through a process on the host, and so seem to come from that address.
        host = _own_address() if is_rootless else stack.shared_network()[0]
        try:
            listener = socket.create_server((host, 0), backlog=1024)
        except OSError:  # the engine is in a virtual machine, as with Docker Desktop, and has its own relay
            return f"host.docker.internal:{target[1]}"
        peers = (lambda: [host]) if is_rootless else (lambda: stack.shared_network()[1])
        self._tasks.append(asyncio.create_task(_relay(listener, target, peers)))
        return f"{host}:{listener.getsockname()[1]}"


async def _relay(listener: socket.socket, target: tuple[str, int], peers: Callable[[], list[str]]) -> None:
    gateways: list[str] = []

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, HarnessError, asyncio.CancelledError):
            peer = writer.get_extra_info("peername")[0]
            if peer not in gateways:
                gateways[:] = await in_thread(peers)
            if peer in gateways:
                upstream_reader, upstream_writer = await asyncio.open_connection(*target)
                await asyncio.gather(_pump(reader, upstream_writer), _pump(upstream_reader, writer))

    with contextlib.closing(await asyncio.start_server(serve, sock=listener, backlog=1024)):
        await asyncio.Event().wait()


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
            await writer.drain()


def _own_address() -> str:
    interfaces = psutil.net_if_stats()
    for name, addresses in psutil.net_if_addrs().items():
        for each in addresses if name in interfaces and interfaces[name].isup else []:
            if each.family == socket.AF_INET and not _is_loopback(each.address):
                return each.address
    raise InputError(
        "Rootless Docker reaches this machine only at a network address, and it has none. "
        "Pass --runtime local."
    )


def _at(url: SplitResult, address: str) -> str:
    credentials, separator, _ = url.netloc.rpartition("@")
    return url._replace(netloc=credentials + separator + address).geturl()


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
