"""Starts the loopback servers that the benchmarks put under load, and reads their CPU time."""

import contextlib
import socket
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import psutil
from fastapi import FastAPI

from arena_gateway.server.serve import serve


@dataclass
class Server:
    url: str  # ends in /v1
    process: psutil.Process
    sent: int = 0

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2].removesuffix("/v1"))

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])


@contextlib.contextmanager
def started(*arguments: str) -> Iterator[Server]:
    """Runs Python with these arguments. The first line that it prints must end in its URL."""
    # With no variables, so that a gateway finds no key and no proxy.
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True, env={}) as process:
        try:
            assert process.stdout
            yield Server(process.stdout.readline().split()[-1], psutil.Process(process.pid))
        finally:
            process.terminate()


def announce_and_serve(app: FastAPI) -> None:
    """With the gateway's own server settings, so that only the apps differ."""
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
        serve(app, listener)
