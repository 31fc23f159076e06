"""Server-sent events, written and read."""

import contextlib
import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

CONTENT_TYPE = "text/event-stream; charset=utf-8"
DONE = b"[DONE]"

_SHORTEST_DELTA = 8
_MOST_DELTAS = 256
_START = re.compile(rb"\s*(data|event|id|retry)?:")
_ANY_HALF = re.compile(rb"\\u[dD][89a-fA-F]")
# An escaped backslash and a whole pair are matched only so that no half is found inside them.
_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|(\\ud[89ab]\w\w)|(\\ud[c-f]\w\w)", re.IGNORECASE)
_REPLACEMENT = rb"\ufffd"
_document = msgspec.json.Decoder(dict[str, Any])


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


def join_surrogates(body: bytes) -> bytes:
    """Moves the second half of each split surrogate pair to the first, and replaces a half that has no other.

    A server that cuts its text by UTF-16 units can end one event and begin the next inside a character.
    Neither event can be decoded as it stands.
    """
    if not _ANY_HALF.search(body):
        return body
    pieces: list[bytes] = []
    waiting: deque[tuple[int, bytes]] = (
        deque()
    )  # each first half that ended a text, with its place in `pieces`
    position = 0
    for match in _ESCAPE.finditer(body):
        whole, high, low = match.groups()
        pieces += [body[position : match.start()], whole or _REPLACEMENT]
        position = match.end()
        if high and body.startswith(b'"', position):
            waiting.append((len(pieces) - 1, high))
        elif low and waiting and pieces[-2].endswith(b'"'):
            place, high = waiting.popleft()
            pieces[place], pieces[-1] = high + low, b""
    return b"".join([*pieces, body[position:]])


def payloads(body: bytes) -> Iterator[bytes]:
    """The data of each event, that of an unfinished last one included."""
    return (data for _, data in _named_payloads(body))


def rewrite(body: bytes, edit: Callable[[dict[str, Any]], dict[str, Any] | None]) -> list[bytes]:
    """Edits a whole reply's JSON, or that of each event. An event is dropped where `edit` returns None."""
    body = join_surrogates(body.removeprefix(BOM_UTF8))
    if not is_stream(body):
        return [msgspec.json.encode(edit(_document.decode(body)))]
    chunks = []
    for name, data in _named_payloads(body):
        edited: dict[str, Any] | bytes | None = data
        with contextlib.suppress(msgspec.DecodeError, UnicodeError, RecursionError):  # such as [DONE]
            edited = edit(_document.decode(data))
        if edited is not None:
            chunks.append(Event(edited, name).encode())
    return chunks


def _named_payloads(body: bytes) -> Iterator[tuple[str | None, bytes]]:
    name: str | None = None
    lines: list[bytes] = []
    for line in [*body.splitlines(), b""]:
        if line.startswith(b"data:"):
            lines.append(line[len(b"data:") :].strip())
        elif line.startswith(b"event:"):
            name = line[len(b"event:") :].strip().decode(errors="replace")
        elif not line:
            if lines:
                yield name, b"\n".join(lines)
            name, lines = None, []
