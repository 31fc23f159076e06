"""An echo is the part of a request that repeats an earlier reply, or names it as the one to continue."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import msgspec

from arena_gateway.conversation import Reading, Reply
from arena_gateway.protocols.base import Route
from arena_gateway.protocols.reading import Json, documents, load

_OPAQUE_FIELDS = ("id", "signature", "encrypted_content", "data")  # which a client can only send back
_PLACE = "<echo>"


@dataclass(frozen=True)
class Echo:
    parts: Any
    is_link: bool = False  # it is a reply's id, and stands for the conversation up to that reply


@dataclass(frozen=True)
class Said:
    """What a reply gives a client to echo. The replies of twins have the same `calls`."""

    calls: tuple[tuple[str, bytes], ...]  # each one's name and arguments
    id: str
    call_ids: list[str]
    texts: dict[tuple[str, int], str]  # all that may differ between twins, by kind and by order

    @classmethod
    def of(cls, reading: Reading, response: bytes) -> "Said":
        reply = reading.reply or Reply()
        calls = sorted(reply.calls, key=lambda call: (call.name, _sorted(call.arguments)))
        found = [leaf for document in documents(response) for leaf in leaves(document)]
        kinds = {name: list(dict.fromkeys(t for key, t in found if key == name)) for name in _OPAQUE_FIELDS}
        kinds |= {
            "reply": [reading.id or ""],
            "call": [call.id or "" for call in calls],
            "arguments": [call.arguments for call in calls],
            "stripped": [(reply.text or "").strip()],
            "words": [reply.text or "", reading.aside],
        }
        return cls(
            tuple((call.name, _sorted(call.arguments)) for call in calls),
            reading.id or "",
            kinds["call"],
            {(kind, n): text for kind, texts in kinds.items() for n, text in enumerate(texts) if text},
        )

    @property
    def marks(self) -> set[str]:
        """The texts by which an echo of it is known."""
        return {text for (kind, _), text in self.texts.items() if kind != "arguments"}

    def reworded(self, echo: Echo, twin: "Said") -> Any:
        """What an echo of this reply would be, had the client been given the twin's."""
        pairs = {text: twin.texts[slot] for slot, text in self.texts.items() if slot in twin.texts}
        return _swapped(echo.parts, pairs)


def split_echoes(request: Json, route: Route) -> tuple[Json, list[Echo]]:
    """The request with a placeholder for each echo, and the echoes."""
    rest: Json = {}
    echoes = []
    for name, value in sorted(request.items()):
        if name.startswith("previous_") and name.endswith("_id") and isinstance(value, str):
            rest[name] = _PLACE
            echoes.append(Echo(value, is_link=True))
        elif isinstance(value, dict):
            rest[name], inner = split_echoes(value, route)
            echoes += inner
        elif isinstance(value, list):
            by_author = groupby(value, lambda part: isinstance(part, dict) and route.is_the_models(part))
            runs = [(is_echo, list(parts)) for is_echo, parts in by_author]
            rest[name] = [part for is_echo, parts in runs for part in ([_PLACE] if is_echo else parts)]
            echoes += [Echo(parts) for is_echo, parts in runs if is_echo]
        else:
            rest[name] = value
    return rest, echoes


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a JSON value, with the name of its field."""
    if isinstance(value, str) and value:
        yield key, value
    elif isinstance(value, dict):
        for name, part in value.items():
            yield from leaves(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from leaves(part, key)


def _swapped(value: Any, pairs: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _swapped(part, pairs) for name, part in value.items()}
    if isinstance(value, list):
        return [_swapped(part, pairs) for part in value]
    return pairs.get(value, value) if isinstance(value, str) else value


def _sorted(arguments: str) -> bytes:
    return msgspec.json.encode(load(arguments) or arguments, order="sorted")
