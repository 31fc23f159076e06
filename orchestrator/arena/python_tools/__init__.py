"""Tools that are the user's own Python functions. Each trial has a new process for them, with no key."""

import asyncio
import contextlib
import json
import os
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from arena.errors import InputError
from arena.util.child_server import child_server

_CHILD = "arena.python_tools.child"
_SERVER = "arena.python_tools.server"
_LONGEST_IMPORT = 120
_ALWAYS_PASSED = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "PYTHONPATH", "SSL_CERT_FILE")


class ToolsDidNotLoad(Exception):
    pass


def describe_python_tools(arena: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Fills in each `python: FILE:FUNCTION` tool from its function's name, docstring and signature."""

    def described(tool: Any) -> Any:
        if not (isinstance(tool, dict) and isinstance(tool.get("python"), str)):
            return tool
        file, _, function = tool["python"].rpartition(":")
        if not file:
            raise InputError(f"`python: {function}` needs the form FILE.py:FUNCTION.")
        # Relative, so that the arena's hash is the same in every clone of the user's repository.
        target, variables = f"{os.path.relpath(folder / file)}:{function}", tool.get("variables")
        return (
            _describe(target, *map(str, variables if isinstance(variables, list) else []))
            | tool
            | {"python": target}
        )

    def with_tools(part: Any) -> Any:
        has_tools = isinstance(part, dict) and isinstance(part.get("tools"), list)
        return part | {"tools": list(map(described, part["tools"]))} if has_tools else part

    items = {"items": list(map(with_tools, arena["items"]))} if isinstance(arena.get("items"), list) else {}
    return dict(with_tools(arena) | items)


@cache
def _describe(target: str, *variables: str) -> dict[str, Any]:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", _CHILD, target],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=_environment(variables),
            timeout=_LONGEST_IMPORT,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{target}: importing it took over {_LONGEST_IMPORT} s") from None
    if done.returncode or not done.stdout:
        raise InputError(f"{target}: {(done.stderr.strip().splitlines() or ['it exited on import'])[-1]}")
    return dict(json.loads(done.stdout))


@contextlib.contextmanager
def tool_process(targets: list[str], variables: Iterable[str]) -> Iterator[dict[str, str]]:
    """Yields the URL of each function, for `fresh_tools`."""
    if not targets:
        yield {}
        return
    secret = secrets.token_urlsafe()
    with child_server(_SERVER, secret, targets, _environment(variables)) as url:
        yield {target: f"{url}/{secret}/{index}" for index, target in enumerate(targets)}


@contextlib.asynccontextmanager
async def fresh_tools(urls: Mapping[str, str]) -> AsyncIterator[str]:
    """Has a new process import these functions, and yields what to add to their URLs to call them there."""
    if not urls:
        yield ""
        return
    server = urlsplit(next(iter(urls.values())))
    indexes = ",".join(url.rpartition("/")[2] for url in urls.values())
    async with contextlib.AsyncExitStack() as exits:
        try:
            reader, writer = await asyncio.open_connection(server.hostname, server.port, limit=2**24)
            exits.callback(writer.close)
            writer.write(f"OPEN {server.path.rpartition('/')[0]}/{indexes} HTTP/1.0\r\n\r\n".encode())
            opened = json.loads(await asyncio.wait_for(reader.readline(), _LONGEST_IMPORT))
        except TimeoutError:
            opened = {"error": f"importing took over {_LONGEST_IMPORT} s"}
        except (OSError, ValueError):
            opened = {"error": "their server has ended"}
        if "error" in opened:
            raise ToolsDidNotLoad(f"Could not load {', '.join(urls)}: {opened['error']}")
        yield f"/{opened['process']}"
        with contextlib.suppress(OSError):  # the next trial may need a lock or a port that this one holds
            writer.write_eof()
            await reader.read()


def _environment(variables: Iterable[str]) -> dict[str, str]:
    """An allow-list, since a key may be in a variable of any name."""
    return {name: os.environ[name] for name in (*_ALWAYS_PASSED, *variables) if name in os.environ}
