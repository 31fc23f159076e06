"""Writes exchanges as a cassette. docs/cassettes.md describes the file."""

import base64
import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, get_args

import msgspec

from arena.arenas import limits
from arena.errors import InputError
from arena.recordings.cassette_reader import FORMAT, JSON, STREAM, KeptHeader, event_bytes, route_of
from arena.recordings.yaml_text import Shared, lines_of
from arena.transcript import Transcript
from arena_gateway.capture import MCP, OUR_OWN, Exchange
from arena_gateway.protocols import PROTOCOLS, mcp
from arena_gateway.protocols.reading import Json, load
from arena_gateway.sources.replay.matching import canonical

_HEADING = "# A wirearena cassette. *NAME stands for the value that is written at &NAME."
_KEPT_HEADERS = get_args(KeptHeader)
_ACCOUNT = re.compile(rb"\b(?:org-|proj_)[A-Za-z0-9]{20,}|(?<=organization[ :] )[0-9a-f-]{36}")
_LONG_EVENT = re.compile(r"(?:event: (?P<event>.+)\n)?data: (?P<data>.{1000,})")
_SAID = re.compile(r"content|text|arguments|instructions|output|thinking|reasoning\w*")
_SHORTEST_SAID, _SHORTEST_SHARED = 12, 120  # characters of a value that is worth a name
_DEEPEST = limits.DEEPEST_NESTING - 10  # the cassette's own levels stand around a body


def write(path: Path, exchanges: Iterable[Exchange]) -> None:
    """Replaces the file at once, or not at all."""
    content, target = text_of(exchanges).encode(), path.resolve()
    if len(content) > limits.LARGEST_FILE:
        raise InputError(
            f"{path} is not written: it would be larger than {limits.LARGEST_FILE // 2**20} MiB."
        )
    draft = target.with_name(f".{os.getpid()}.{id(content)}.new")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def text_of(exchanges: Iterable[Exchange]) -> str:
    sharing, written = _Sharing(), []
    for number, chain in enumerate(_conversations(exchanges), 1):
        entries, before, earlier = [], None, None
        for step, exchange in enumerate(chain, 1):
            now = _as_json(exchange.request)
            entry = _request(exchange, now, before, earlier) | _reply(exchange)
            entries.append(sharing.within(entry, f"{number}_{step}"))
            before, earlier = exchange, now
        written.append({"exchanges": entries})
    return "\n".join([_HEADING, *lines_of({"format": FORMAT, "conversations": written}), ""])


def _conversations(exchanges: Iterable[Exchange]) -> list[list[Exchange]]:
    """In an order that depends on what was said, and not on when. The chats come first."""
    kept = [each for each in exchanges if each.kind not in OUR_OWN]
    chats = defaultdict(list)
    for chat in Transcript.of(kept).conversations:
        chain = [request.recorded for request in chat.requests]
        chats[chat.opening, canonical(chain[0].request)].append(chain)
    others = defaultdict(list)
    for exchange in _without_repeats(each for each in kept if each.protocol not in PROTOCOLS):
        others[exchange.protocol, exchange.path, exchange.method].append(exchange)
    # Alike requests keep their order, in which a poll's answers come.
    rest = [sorted(others[key], key=lambda each: (each.query, _body(each))) for key in sorted(others)]
    return [*(chain for key in sorted(chats) for chain in _in_order(chats[key])), *rest]


def _in_order(alike: list[list[Exchange]]) -> list[list[Exchange]]:
    """A question that is asked twice keeps the order of its answers, unless both were asked at once."""
    if any(later[0].started < one[-1].started + (one[-1].first_byte or 0) for one, later in pairwise(alike)):
        return sorted(alike, key=lambda chain: [(each.response, each.request) for each in chain])
    return alike


def _without_repeats(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    seen = set()
    for exchange in exchanges:
        if exchange.protocol != MCP:
            yield exchange
        elif (bare := mcp.essence(exchange)) and (question := load(bare.request)):
            if mcp.is_a_call(question) or (
                question["method"] != "ping" and (bare.path, bare.request) not in seen
            ):
                yield bare
            seen.add((bare.path, bare.request))


def _body(exchange: Exchange) -> bytes:
    """A form's boundary is random, and says nothing."""
    body = exchange.request
    return body.replace(body.partition(b"\r\n")[0], b"--boundary") if re.match(rb"--\S+\r\n", body) else body


def _request(exchange: Exchange, now: Json | None, before: Exchange | None, earlier: Json | None) -> Json:
    """`now` and `earlier` are the two requests as data."""
    route = route_of(exchange)
    entry: Json = {} if before and route_of(before) == route else {"route": route}
    entry |= {"masked": exchange.masked} if exchange.masked else {}
    if now is None:
        return entry | _raw("request", _body(exchange))
    if earlier is None or exchange.protocol not in PROTOCOLS:
        return entry | {"request": now}
    changes: defaultdict[str, Json] = defaultdict(dict)
    for name, value in now.items():
        old = earlier.get(name)
        if name in earlier and _is_same(old, value):
            continue
        if not (isinstance(value, list) and isinstance(old, list)):
            changes["set"][name] = value
            continue
        same = sum(1 for _ in takewhile(bool, map(_is_same, old, value)))
        if same < len(old):
            changes["keep"][name] = same
        changes["add"][name] = value[same:]
    removed = [name for name in earlier if name not in now]
    return entry | changes | ({"remove": removed} if removed else {})


def _reply(exchange: Exchange) -> Json:
    response = exchange.response if exchange.status == 200 else _ACCOUNT.sub(b"***", exchange.response)
    headers = {name: value for name, value in exchange.response_headers.items() if name in _KEPT_HEADERS}
    content_type = headers.get("content-type", "")
    is_stream = (
        bool(exchange.chunk_sizes) if not content_type else content_type.startswith("text/event-stream")
    )
    body: Json
    if is_stream and (events := _events(response)):
        body, usual = {"events": events}, STREAM
    elif not is_stream and (data := _as_json(response)) is not None:
        body, usual = {"reply": data}, JSON
    else:
        body, usual = _raw("reply", response) or ({"reply_text": ""} if exchange.status == 200 else {}), None
        headers |= {"content-type": content_type or STREAM} if is_stream else {}
    if usual and content_type.lower().replace("; charset=utf-8", "") == usual.partition(";")[0]:
        del headers["content-type"]
    return (
        ({} if exchange.status == 200 else {"status": exchange.status})
        | ({"headers": headers} if headers else {})
        | body
        | ({} if exchange.ending == "complete" else {"ending": exchange.ending})
    )


def _events(stream: bytes) -> list[str | Json] | None:
    """None unless they give the very bytes back."""
    try:
        *texts, rest = stream.decode().split("\n\n")
    except UnicodeDecodeError:
        return None
    return None if rest else list(map(_event, texts))


def _event(text: str) -> str | Json:
    """A long one repeats the instructions and the tools, which only data can share."""
    if (parts := _LONG_EVENT.fullmatch(text)) and (data := _as_json(parts["data"].encode())):
        event = ({"event": parts["event"]} if parts["event"] else {}) | {"data": data}
        if event_bytes(event) == f"{text}\n\n".encode():
            return event
    return text


def _as_json(body: bytes) -> Json | None:
    try:
        limits.count_values(data := load(body), _DEEPEST)
    except ValueError:
        return None
    return data


def _raw(key: str, body: bytes) -> Json:
    try:
        return {f"{key}_text": body.decode()} if body else {}
    except UnicodeDecodeError:
        return {f"{key}_base64": base64.b64encode(body).decode()}


def _is_same(one: object, other: object) -> bool:
    return msgspec.json.encode(one) == msgspec.json.encode(other)  # to Python, true is 1


class _Sharing:
    """Names a value by where it first stands, so that no name changes when a text does."""

    def __init__(self) -> None:
        self._known: dict[bytes, Shared] = {}
        self._names: defaultdict[str, int] = defaultdict(int)

    def within(self, entry: Json, place: str) -> Json:
        """Not an entry's own fields, so that each reply can be edited alone."""
        return {
            key: self._members(value, key, place, key in ("reply", "events")) for key, value in entry.items()
        }

    def _members(self, value: Any, key: str, place: str, in_reply: bool) -> Any:
        if isinstance(value, dict):
            return {name: self._shared(each, name, place, in_reply) for name, each in value.items()}
        if isinstance(value, list):
            return [self._shared(each, key, place, in_reply) for each in value]
        return value

    def _shared(self, value: Any, key: str, place: str, in_reply: bool) -> Any:
        if isinstance(value, str):
            is_worth_it = len(value) >= (_SHORTEST_SAID if _SAID.fullmatch(key) else _SHORTEST_SHARED)
        else:  # a message, a tool, or a list of them
            is_worth_it = isinstance(value, dict | list) and (key == "tools" or not in_reply)
        encoded = msgspec.json.encode(value) if is_worth_it and key != "events" else b""
        if len(encoded) < (_SHORTEST_SAID if isinstance(value, str) else _SHORTEST_SHARED):
            return self._members(value, key, place, in_reply)
        if found := self._known.get(encoded):
            found.uses += 1
            return found
        name = f"{re.sub(r'[^A-Za-z0-9_]', '_', key[:30])}_{place}"
        self._names[name] += 1
        name += f"_{self._names[name]}" if self._names[name] > 1 else ""
        self._known[encoded] = Shared(self._members(value, key, place, in_reply), name)
        return self._known[encoded]
