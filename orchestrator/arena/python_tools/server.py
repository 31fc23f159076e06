"""Gives each trial a process of its own for the user's functions: `SOCKET_FD TARGET...`.

The server never imports them, since a fork would share their open files and connections, and lose their
threads. It forks for each connection, which makes one of two requests:

    OPEN /SECRET/INDEX,INDEX      starts a trial's process, and ends it when the connection closes
    POST /SECRET/INDEX/PORT/KEY   hands a call to that process. So the gateway needs only this one port
"""

import asyncio
import contextlib
import json
import os
import secrets
import select
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import pydantic

from arena.python_tools.child import call, load

_LOOPBACK = "127.0.0.1"
_EXITED = b'{"error": "it exited on import"}\n'


def serve(listener: socket.socket, secret: str, targets: dict[str, str]) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_OPEN(self) -> None:
            if parts := self._after_secret():
                wanted = {index: targets[index] for index in parts[0].split(",")}
                ours, theirs = socket.socketpair()
                with theirs:
                    process = _fork(partial(_run_functions, theirs, wanted))
                with contextlib.suppress(OSError):
                    if ours in select.select([ours, self.connection], [], [])[0]:
                        self.wfile.write(ours.makefile("rb").readline() or _EXITED)
                        self.rfile.read()
                os.kill(process, signal.SIGKILL)
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process, signal.SIGKILL)  # whatever it has started
                os.waitpid(process, 0)

        def do_POST(self) -> None:
            if parts := self._after_secret():
                index, port, key = parts
                arguments = json.loads(self.rfile.read(int(self.headers["content-length"])))
                result = b""
                with contextlib.suppress(OSError), socket.create_connection((_LOOPBACK, int(port))) as link:
                    _send(link, [key, index, arguments])
                    result = link.makefile("rb").readline()
                self.send_response(200 if result else 502)
                self.send_header("content-length", str(len(result)))
                self.end_headers()
                self.wfile.write(result)

        def _after_secret(self) -> list[str]:
            offered, *parts = self.path.lstrip("/").split("/")
            if secrets.compare_digest(offered.encode(), secret.encode()):
                return parts
            self.send_error(404)
            return []

        def log_message(self, format: str, *args: Any) -> None:
            """The path holds the secret."""

    def handle(connection: socket.socket, address: Any) -> None:
        listener.close()
        with contextlib.suppress(ConnectionError):  # the trial has ended in the middle of a call
            Handler(connection, address, None)  # type: ignore[arg-type]

    pydantic.validate_call(load)  # its late imports, once for all
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:  # until the orchestrator is gone
        connection, address = listener.accept()
        with connection:
            _fork(partial(handle, connection, address))


def _run_functions(opener: socket.socket, targets: dict[str, str]) -> None:
    """Calls take turns on one thread and one event loop, as an SQLite connection or an async client needs."""
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        functions = {index: pydantic.validate_call(load(target)) for index, target in targets.items()}
    except (Exception, SystemExit) as error:
        _send(opener, {"error": f"{type(error).__name__}: {error}"})
        return
    key = secrets.token_urlsafe()
    with socket.create_server((_LOOPBACK, 0), backlog=2048) as listener, asyncio.Runner() as loop:
        _send(opener, {"process": f"{listener.getsockname()[1]}/{key}"})
        while True:
            with contextlib.suppress(OSError, ValueError, TypeError), listener.accept()[0] as link:
                with link.makefile("rb") as lines:
                    offered, index, arguments = json.loads(lines.readline())
                if secrets.compare_digest(offered, key):
                    _send(link, call(functions[index], arguments, loop))


def _send(link: socket.socket, message: object) -> None:
    link.sendall(json.dumps(message).encode() + b"\n")


def _fork(work: Callable[[], None]) -> int:
    if process := os.fork():
        return process
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        work()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


if __name__ == "__main__":
    os.dup2(2, 1)  # what the user's code prints is not part of a report
    # Absolute, since a tool's file may change the directory as it is imported.
    by_index = {str(index): str(Path(target).absolute()) for index, target in enumerate(sys.argv[2:])}
    serve(socket.socket(fileno=int(sys.argv[1])), sys.stdin.readline().strip(), by_index)
