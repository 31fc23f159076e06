"""Reads a Responses reply, whole or streamed."""

from collections import Counter, defaultdict

from arena_gateway.conversation import Call, Meter, Reading, Reply
from arena_gateway.protocols.reading import (
    Json,
    count_at,
    error_of,
    json_text,
    object_at,
    objects_at,
    read_body,
    reply_of,
    text_at,
)
from arena_gateway.protocols.responses.request import CALLS

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "response.done")
_DELTAS = (
    "response.output_text.delta",
    "response.refusal.delta",
    "response.function_call_arguments.delta",
    "response.custom_tool_call_input.delta",
)


def read_reply(body: bytes) -> Reading:
    return read_body(body, _read_whole, _read_stream)


def _read_whole(response: Json) -> Reading:
    output, error = objects_at(response, "output"), error_of(response)
    return Reading(
        reply=_reply(output) if output or ("output" in response and not error) else None,
        meters=_meters(response),
        id=text_at(response, "id") or None,
        model=text_at(response, "model") or None,
        complete=True,
        truncated=object_at(response, "incomplete_details").get("reason") == "max_output_tokens",
        error=error,
    )


def _read_stream(events: list[Json]) -> Reading:
    response: Json = {}
    complete, error = False, None
    for event in events:
        response = object_at(event, "response") or response
        complete = complete or event.get("type") in _LAST_EVENTS
        error = error_of(event) or error
    # A broken stream has no closing response, and some servers leave the output out of it.
    if not response.get("output") and (items := _streamed_items(events)):
        response = response | {"output": items}
    reading = _read_whole(response)
    reading.complete, reading.error = complete, reading.error or error
    return reading


def _streamed_items(events: list[Json]) -> list[Json]:
    items: dict[int, Json] = {}
    unfinished: defaultdict[int, list[str]] = defaultdict(list)
    for event in events:
        index = count_at(event, "output_index")
        if item := object_at(event, "item"):
            items[index] = item
            unfinished.pop(index, None)
        elif event.get("type") in _DELTAS:
            unfinished[index].append(text_at(event, "delta"))
    for index, pieces in unfinished.items():
        text = "".join(pieces)
        items[index] = items.get(index, {"type": "message"}) | {
            "arguments": text,
            "content": [{"text": text}],
        }
    return list(items.values())


def _reply(output: list[Json]) -> Reply:
    parts = (part for item in output if item.get("type") == "message" for part in objects_at(item, "content"))
    return reply_of(
        (text_at(part, "text") or text_at(part, "refusal") for part in parts),
        (_call(item) for item in output if item.get("type") in CALLS),
    )


def _call(item: Json) -> Call:
    arguments = json_text(item.get("arguments", item.get("input")))
    return Call(text_at(item, "name"), arguments, text_at(item, "call_id") or None)


def _meters(response: Json) -> list[Meter]:
    usage = object_at(response, "usage")
    if usage.get("input_tokens") is None:
        return []
    usage["output_tokens"] = count_at(usage, "output_tokens")
    uses = Counter(filter(None, map(_billed_use, objects_at(response, "output"))))
    return [Meter("responses", usage, service_tier=text_at(response, "service_tier"), tool_uses=dict(uses))]


def _billed_use(item: Json) -> str | None:
    """Opening a page that a search found is free."""
    if item.get("type") == "web_search_call":
        return "web_searches" if object_at(item, "action").get("type", "search") == "search" else None
    return "storage_searches" if item.get("type") == "file_search_call" else None
