"""Reads a Messages reply, whole or streamed."""

from collections import defaultdict

from arena_gateway.conversation import Call, Meter, Reading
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

# A model that declines in one of these, before it has written anything, is not billed.
_FREE_REFUSALS = ("cyber", "cryptanalysis", "general_harms", None)


def read_reply(body: bytes) -> Reading:
    return read_body(body, _read_whole, _read_stream)


def _read_whole(message: Json) -> Reading:
    blocks = objects_at(message, "content")
    texts = (text_at(block, "text") for block in blocks if block.get("type") == "text")
    calls = (_call(block) for block in blocks if block.get("type") == "tool_use")
    hops = [block for block in blocks if block.get("type") == "fallback"]
    # A stream opens under the name of the first model, whichever one then answers.
    answered_by = text_at(object_at(hops[-1], "to"), "model") if hops else ""
    return Reading(
        reply=reply_of(texts, calls) if "content" in message else None,
        meters=_meters(object_at(message, "usage"), hops),
        aside="".join(text_at(block, "thinking") for block in blocks),
        id=text_at(message, "id") or None,
        model=answered_by or text_at(message, "model") or None,
        complete=True,
        truncated=message.get("stop_reason") in ("max_tokens", "model_context_window_exceeded"),
        error=error_of(message),
    )


def _read_stream(events: list[Json]) -> Reading:
    message: Json = {}
    usage: Json = {}
    error, stop_reason = None, ""
    for event in events:
        message = object_at(event, "message") or message
        # Counts are cumulative, so the last one wins.
        counts = object_at(event, "usage") or object_at(object_at(event, "message"), "usage")
        usage |= {name: count for name, count in counts.items() if count is not None}
        stop_reason = text_at(object_at(event, "delta"), "stop_reason") or stop_reason
        error = error_of(event) or error
    blocks = [*objects_at(message, "content"), *_streamed_blocks(events)]
    reading = _read_whole(
        message | {"usage": usage, "stop_reason": stop_reason} | ({"content": blocks} if blocks else {})
    )
    reading.complete, reading.error = any(event.get("type") == "message_stop" for event in events), error
    return reading


def _streamed_blocks(events: list[Json]) -> list[Json]:
    blocks: dict[int, Json] = {}
    pieces: defaultdict[int, list[str]] = defaultdict(list)
    for event in events:
        index, delta = count_at(event, "index"), object_at(event, "delta")
        if block := object_at(event, "content_block"):
            blocks[index] = block
        pieces[index].append(
            text_at(delta, "text") or text_at(delta, "partial_json") or text_at(delta, "thinking")
        )
    for index, block in blocks.items():
        if streamed := "".join(pieces[index]):
            field = "thinking" if block.get("type") == "thinking" else "text"
            block |= {field: text_at(block, field) + streamed, "input": streamed}
    return list(blocks.values())


def _call(block: Json) -> Call:
    return Call(text_at(block, "name"), json_text(block.get("input")), text_at(block, "id") or None)


def _meters(usage: Json, hops: list[Json]) -> list[Meter]:
    """The top level leaves out compactions, advisors and models that declined. `iterations` has them all."""
    if usage.get("input_tokens") is None:
        return []
    free = {
        text_at(object_at(hop, "from"), "model")
        for hop in hops
        if object_at(hop, "trigger").get("category") in _FREE_REFUSALS
    }
    passes = [
        each
        for each in objects_at(usage, "iterations")
        if count_at(each, "output_tokens") or text_at(each, "model") not in free
    ] or [usage]
    terms = {name: usage[name] for name in ("service_tier", "speed") if name in usage}
    passes[-1] = passes[-1] | {"server_tool_use": object_at(usage, "server_tool_use")}
    return [Meter("messages", terms | each | _totals(each), text_at(each, "model")) for each in passes]


def _totals(usage: Json) -> Json:
    return {name: count_at(usage, name) for name in ("input_tokens", "output_tokens")}
