"""Reads a cassette, which a person may have edited. docs/cassettes.md describes the file."""

import base64
import binascii
import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from arena.arenas.yaml_source import Place, YamlSource
from arena.errors import InputError
from arena_gateway.billing.metering import meter
from arena_gateway.billing.prices import PriceList
from arena_gateway.capture import Ending, Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.protocols import PROTOCOLS, ROUTES, Route, route_for, sse
from arena_gateway.protocols.any_path import AnyPath
from arena_gateway.protocols.reading import Json

FORMAT = 1
JSON, STREAM = "application/json", sse.CONTENT_TYPE
KeptHeader = Literal["content-type", "retry-after", "retry-after-ms", "x-should-retry"]

_ROUTE = re.compile(r"(?P<method>[A-Z]+) (?P<path>/[^?]*?)(?:\?(?P<query>\S*))?(?: at (?P<name>\w+))?")
_Header = Annotated[str, Meta(pattern=r"^[ -~]*\Z")]
_encode = msgspec.json.Encoder(enc_hook=float).encode  # the reader's floats are of a subclass


class _Event(Struct, forbid_unknown_fields=True):
    data: Json
    event: str | None = None


class _Entry(Struct, forbid_unknown_fields=True):
    route: str | None = None
    masked: list[Annotated[int, Meta(ge=1, le=10_000)]] = []
    request: Json | None = None
    request_text: str | None = None
    request_base64: str | None = None
    set: Json = {}
    keep: dict[str, Annotated[int, Meta(ge=0)]] = {}
    add: dict[str, list[Any]] = {}
    remove: list[str] = []
    status: Annotated[int, Meta(ge=200, le=599)] | None = 200
    headers: dict[KeptHeader, _Header | float] = {}
    reply: Json | None = None
    reply_text: str | None = None
    reply_base64: str | None = None
    events: list[str | _Event] | None = None
    ending: Ending = "complete"


class _Conversation(Struct, forbid_unknown_fields=True):
    exchanges: list[_Entry]


class _Cassette(Struct, forbid_unknown_fields=True):
    format: int
    conversations: list[_Conversation]


class _Mistake(Exception):
    """Its arguments are the entry's key, and the cause."""


def is_cassette(path: Path) -> bool:
    return path.is_file() or (path.suffix.lower() in (".yaml", ".yml") and not path.exists())


def route_of(exchange: Exchange) -> str:
    """Two providers have some of the same paths, so those say whose they are."""
    whose = f" at {exchange.protocol}" if isinstance(ROUTES.get(exchange.protocol), AnyPath) else ""
    return f"{exchange.method} {exchange.path}{exchange.query and '?'}{exchange.query}{whose}"


def event_bytes(event: Json) -> bytes:
    return sse.Event(_encode(event["data"]), event.get("event")).encode()


def read(path: Path) -> list[Exchange]:
    """The bytes of each exchange. `metered` adds what they mean."""
    source = YamlSource(path)
    head = source.data if isinstance(source.data, dict) else {}
    if "interactions" in head or "log" in head:
        raise InputError(f"{path} is another tool's recording. `arena import cassette` converts it.")
    if not isinstance(head.get("format"), int):
        raise InputError(f"{source.locate(('format',))}: a cassette begins with `format: {FORMAT}`")
    if head["format"] != FORMAT:
        raise InputError(
            f"{path} has the format {head['format']}, and this wirearena reads {FORMAT}. Upgrade it."
        )
    try:
        cassette = msgspec.convert(head, _Cassette)
    except msgspec.ValidationError as error:
        cause, place = _place_of(str(error))
        raise InputError(f"{source.locate(place)}: {cause}") from None
    return [
        exchange
        for number, conversation in enumerate(cassette.conversations)
        for exchange in _exchanges(conversation, source, ("conversations", number, "exchanges"))
    ]


def metered(exchange: Exchange) -> Exchange:
    """With its reply read, and priced as it was when it was recorded."""
    route, prompt = ROUTES[exchange.protocol], None
    with contextlib.suppress(ApiError):
        prompt = (
            PROTOCOLS[route.NAME].parse(exchange.request, exchange.path) if route.NAME in PROTOCOLS else None
        )
    exchange.kind = "fault"
    meter(exchange, route, prompt, route.model_of(exchange.request, exchange.path), PriceList())
    return exchange


def _place_of(message: str) -> tuple[str, Place]:
    cause, _, at = message.partition(" - at ")
    place = [int(index) if index else key for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", at)]
    return cause[0].lower() + cause[1:], (*place, *re.findall(r"unknown field `(.*)`", cause))


def _exchanges(conversation: _Conversation, source: YamlSource, place: Place) -> Iterator[Exchange]:
    address: tuple[Route, re.Match[str]] | None = None
    request: Json | None = None
    for number, entry in enumerate(conversation.exchanges):
        try:
            address = route, parts = _address(entry.route, address)
            request = _request(entry, request, is_chat=route.NAME in PROTOCOLS)
            chunks, content_type = _response(entry)
            body = _raw(entry, "request") if request is None else _encode(request)
        except _Mistake as mistake:
            raise InputError(
                f"{source.locate((*place, number, mistake.args[0]))}: {mistake.args[1]}"
            ) from None
        headers: dict[str, str] = {
            name: each if isinstance(each, str) else f"{each:g}" for name, each in entry.headers.items()
        }
        is_streamed = entry.ending != "complete" or headers.get("content-type", content_type).startswith(
            "text/event-"
        )
        yield Exchange(
            protocol=route.NAME,
            kind="turn" if entry.status and entry.status < 300 and entry.ending == "complete" else "fault",
            real=True,
            method=parts["method"],
            path=parts["path"],
            query=parts["query"] or "",
            request=body,
            masked=entry.masked,
            status=entry.status,
            response=b"".join(chunks),
            response_headers={"content-type": content_type, **headers},
            chunk_sizes=list(map(len, chunks)) if is_streamed else [],
            ending="abandoned" if entry.status is None else entry.ending,
        )


def _address(written: str | None, before: tuple[Route, re.Match[str]] | None) -> tuple[Route, re.Match[str]]:
    if written is None and before:
        return before
    if not (parts := _ROUTE.fullmatch(written or "")):
        raise _Mistake(
            "route", "a conversation begins with a `route`: a method and a path, such as GET /v1/models"
        )
    if route := ROUTES.get(parts["name"]) if parts["name"] else route_for(parts["path"], {}):
        return route, parts
    raise _Mistake("route", f"the gateway has no such route as {written}")


def _request(entry: _Entry, before: Json | None, is_chat: bool) -> Json | None:
    """A chat's request says only what changed since the one before."""
    changes: list[str] = [key for key in ("set", "keep", "add", "remove") if getattr(entry, key)]
    whole: list[str] = [
        key for key in ("request", "request_text", "request_base64") if getattr(entry, key) is not None
    ]
    if len(whole) + bool(changes) > 1:
        raise _Mistake(whole[0], f"give one of `{whole[0]}` and `{(whole + changes)[1]}`")
    if whole or not (changes or is_chat):
        return entry.request
    if before is None:
        raise _Mistake(
            next(iter(changes), "request"), "there is no request before this one, so it needs a `request`"
        )
    request = {name: value for name, value in (before | entry.set).items() if name not in entry.remove}
    for name in entry.keep | entry.add:
        earlier = request.get(name)
        if not isinstance(earlier, list) or entry.keep.get(name, 0) > len(earlier):
            key = "keep" if name in entry.keep else "add"
            raise _Mistake(key, f"the request before has no list `{name}`, or too short a one")
        request[name] = earlier[: entry.keep.get(name)] + entry.add.get(name, [])
    return request


def _response(entry: _Entry) -> tuple[list[bytes], str]:
    given = [
        key for key in ("reply", "events", "reply_text", "reply_base64") if getattr(entry, key) is not None
    ]
    if len(given) > 1:
        raise _Mistake(given[1], f"give one of `{given[0]}` and `{given[1]}`")
    if not given and entry.status == 200 and entry.ending == "complete":
        raise _Mistake("reply", "it has no `reply` and no `events`")
    if entry.events is None:
        return [_raw(entry, "reply") if entry.reply is None else _encode(entry.reply)], JSON
    events = (each if isinstance(each, str) else msgspec.structs.asdict(each) for each in entry.events)
    return [f"{each}\n\n".encode() if isinstance(each, str) else event_bytes(each) for each in events], STREAM


def _raw(entry: _Entry, key: str) -> bytes:
    try:
        return (
            base64.b64decode(getattr(entry, f"{key}_base64") or "", validate=True)
            or str(getattr(entry, f"{key}_text") or "").encode()
        )
    except (binascii.Error, ValueError):
        raise _Mistake(f"{key}_base64", "it is not base64") from None
