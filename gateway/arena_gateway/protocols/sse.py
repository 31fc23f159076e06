"""Server-sent events, written and read."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

DONE = b"[DONE]"

_SHORTEST_DELTA = 8
_MOST_DELTAS = 256
_START = re.compile(rb"\s*(data|event|id|retry)?:")


class Event(Struct, frozen=True):
    data: dict[str, Any] | bytes
    name: str | None = None

    def encode(self) -> bytes:
        data = self.data if isinstance(self.data, bytes) else msgspec.json.encode(self.data)
        return (f"event: {self.name}\n".encode() if self.name else b"") + b"data: " + data + b"\n\n"


def typed(name: str, /, **fields: object) -> Event:
    """An event whose data repeats its name."""
    return Event({"type": name, **fields}, name)


def deltas(text: str) -> list[str]:
    """Pieces of about two tokens; longer for a long text, to bound the number of events."""
    size = max(_SHORTEST_DELTA, -(-len(text) // _MOST_DELTAS))
    return [text[start : start + size] for start in range(0, len(text), size)]


def is_stream(body: bytes) -> bool:
    return _START.match(body) is not None


def payloads(body: bytes) -> Iterator[bytes]:
    """The data of each event, that of an unfinished last one included."""
    lines: list[bytes] = []
    for line in [*body.splitlines(), b""]:
        if line.startswith(b"data:"):
            lines.append(line[len(b"data:") :].strip())
        elif not line and lines:
            yield b"\n".join(lines)
            lines = []
