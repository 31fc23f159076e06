"""Puts one id in place of another, in a request or in a reply's bytes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import msgspec
from msgspec.structs import replace

from arena_gateway.capture import Exchange
from arena_gateway.conversation import Reply
from arena_gateway.protocols import ROUTES
from arena_gateway.redaction import pieces_of

Renames = Mapping[str, str]
_Edit = tuple[int, int, bytes]  # a start, an end, and what comes in their place

_TELLING_LENGTH = 6  # a shorter id may be in a text by chance, so it counts only in a field for an id


def rename(document: bytes, renames: Renames) -> bytes:
    return _apply(document, list(_edits(document, renames)))


def rename_in_reply(exchange: Exchange, renames: Renames) -> Exchange:
    """A copy whose reply has the other ids, in as many chunks."""
    edits = sorted(_edits_of_reply(exchange.response, renames, ROUTES[exchange.protocol].STREAMED_FIELDS))
    ends = [_moved(end, edits) for end in accumulate(exchange.chunk_sizes)]
    reply = rename(msgspec.json.encode(exchange.reply), renames)
    return replace(
        exchange,
        response=_apply(exchange.response, edits),
        chunk_sizes=[end - start for start, end in zip([0, *ends], ends, strict=False)],
        reply=exchange.reply and msgspec.json.decode(reply, type=Reply),
    )


def _edits(document: bytes, renames: Renames) -> Iterator[_Edit]:
    """An id that is renamed to itself is safe from being taken for a shorter one."""
    spelled = {_as_json(old): _as_json(new) for old, new in renames.items() if old}
    forms = [
        re.escape(old)
        if len(old) >= _TELLING_LENGTH
        else rb'(?:(?<=id":")|(?<=id": "))%s(?=")' % re.escape(old)
        for old in sorted(spelled, key=len, reverse=True)
    ]
    for found in re.finditer(b"|".join(forms), document) if forms else ():
        if spelled[found[0]] != found[0]:
            yield found.start(), found.end(), spelled[found[0]]


def _edits_of_reply(body: bytes, renames: Renames, streamed_fields: Sequence[str]) -> Iterator[_Edit]:
    """A stream may spell an id out in pieces. Then the first of them gets all of the new one."""
    pieces = pieces_of(body, streamed_fields)
    for edit in _edits(body, renames):
        if not any(piece.start(1) <= edit[0] < piece.end(1) for piece in pieces):
            yield edit
    starts = [0, *accumulate(len(piece[1]) for piece in pieces)]
    for start, end, new in _edits(b"".join(piece[1] for piece in pieces), renames):
        for piece, offset in zip(pieces, starts, strict=False):
            first, last = max(start - offset, 0), min(end - offset, len(piece[1]))
            if first < last:
                yield piece.start(1) + first, piece.start(1) + last, new if start >= offset else b""


def _apply(document: bytes, edits: list[_Edit]) -> bytes:
    parts, done = [], 0
    for start, end, new in edits:
        parts += [document[done:start], new]
        done = end
    return b"".join([*parts, document[done:]])


def _moved(offset: int, edits: list[_Edit]) -> int:
    """Where an offset lies after the edits. One inside an edit moves to its end."""
    before = [(start, end, new) for start, end, new in edits if start < offset]
    growth = sum(len(new) - (end - start) for start, end, new in before)
    return max([offset, *(end for _, end, _ in before)]) + growth


def _as_json(text: str) -> bytes:
    return msgspec.json.encode(text)[1:-1]
