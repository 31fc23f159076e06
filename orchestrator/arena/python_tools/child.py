"""The process that imports the user's functions: `describe TARGET`, or `SOCKET_FD TARGET...` to serve."""

import asyncio
import importlib.util
import inspect
import json
import os
import secrets
import socket
import sys
import threading
from collections.abc import Callable
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pydantic
import pydantic_core


def load(target: str) -> Callable[..., Any]:
    file, _, name = target.rpartition(":")
    function = _module(file).get(name)
    if not callable(function):
        raise SystemExit(f"the file has no function named {name!r}")
    return function  # type: ignore[no-any-return]


@cache
def _module(file: str) -> dict[str, Any]:
    sys.path.insert(0, str(Path(file).resolve().parent))
    spec = importlib.util.spec_from_file_location(Path(file).stem, file)
    if not (spec and spec.loader):
        raise SystemExit("not a Python file")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


def describe(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = pydantic.TypeAdapter(function).json_schema()  # type: ignore[arg-type]
    for parameter in parameters.get("properties", {}).values():
        parameter.pop("title", None)
    parameters.pop("additionalProperties", None)
    description = inspect.getdoc(function)
    return {"name": function.__name__, "parameters": parameters} | (
        {"description": description} if description else {}
    )


def call(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        result = function(**arguments)
        if inspect.iscoroutine(result):
            result = asyncio.run(result)
        text = result if isinstance(result, str) else pydantic_core.to_json(result, fallback=str).decode()
    except (Exception, SystemExit) as error:
        return {"text": f"{type(error).__name__}: {error}", "raises": True}
    return {"text": text}


def serve(listener: socket.socket, targets: list[str]) -> None:
    secret = sys.stdin.readline().strip()
    functions = {str(index): pydantic.validate_call(load(target)) for index, target in enumerate(targets)}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            offered, _, index = self.path.lstrip("/").partition("/")
            if not secrets.compare_digest(offered.encode(), secret.encode()) or index not in functions:
                self.send_error(404)
                return
            body = json.dumps(
                call(functions[index], json.loads(self.rfile.read(int(self.headers["content-length"]))))
            )
            self.send_response(200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: Any) -> None:
            """The path holds the secret."""

    server = ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
    server.socket = listener
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()  # until the orchestrator is gone
    os._exit(0)


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as results:
        os.dup2(2, 1)  # what the user's code prints is not part of a report
        if sys.argv[1] == "describe":
            json.dump(describe(load(sys.argv[2])), results)
    if sys.argv[1] != "describe":
        serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
