"""Reads replies from providers that follow a protocol loosely: a field of the wrong type counts as absent."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from arena_gateway.conversation import Call, Reading, Reply
from arena_gateway.protocols import sse

Json = dict[str, Any]

LARGEST_COUNT = 2**40
_object = msgspec.json.Decoder(Json)


def read_body(
    body: bytes, read_whole: Callable[[Json], Reading], read_stream: Callable[[list[Json]], Reading]
) -> Reading:
    found = documents(body)
    if sse.is_stream(body.removeprefix(BOM_UTF8)):
        return read_stream(found)
    return read_whole(found[0]) if found else Reading()


def documents(body: bytes) -> list[Json]:
    """A stream's events, with `[DONE]` as one of that type, or else the whole body."""
    body = sse.join_surrogates(body.removeprefix(BOM_UTF8))
    if sse.is_stream(body):
        events = ({"type": "[DONE]"} if data == sse.DONE else load(data) for data in sse.payloads(body))
        return [event for event in events if event]
    return [] if (whole := load(body)) is None else [whole]


def load(data: bytes | str) -> Json | None:
    try:
        return _object.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def object_at(holder: Json, key: str) -> Json:
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def objects_at(holder: Json, key: str) -> list[Json]:
    values = holder.get(key)
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def text_at(holder: Json, key: str) -> str:
    value = holder.get(key)
    return value if isinstance(value, str) else ""


def count_at(holder: Json, key: str) -> int:
    value = holder.get(key)
    return int(value) if isinstance(value, int | float) and 0 <= value <= LARGEST_COUNT else 0


def json_text(value: object) -> str:
    """Arguments as text, whether they came as text or as an object."""
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return msgspec.json.encode(value).decode()
    except RecursionError:
        return ""


def error_of(holder: Json) -> str | None:
    error = holder.get("error")
    if not error:
        return (
            text_at(holder, "message") or None
            if "error" in (holder.get("type"), holder.get("object"))
            else None
        )
    return text_at(object_at(holder, "error"), "message") or json_text(error)


def reply_of(texts: Iterable[str], calls: Iterable[Call]) -> Reply:
    return Reply("".join(texts) or None, list(calls))


def result_text(output: object) -> str:
    """A tool's result is a text, or a list of parts of which some are texts."""
    if not isinstance(output, list):
        return json_text(output)
    texts = (part.get("text") for part in output if isinstance(part, dict))
    return "\n".join(text for text in texts if isinstance(text, str))


def holds_media(output: object) -> bool:
    """Whether a tool's result has a part that `result_text` leaves out."""
    return isinstance(output, list) and any(isinstance(part, dict) and "text" not in part for part in output)


def with_field(body: bytes, name: str, value: object) -> bytes:
    """A JSON object with this field, unless it has one. Any other body is left as it is."""
    fields = load(body)
    return body if fields is None or name in fields else msgspec.json.encode({name: value} | fields)
