"""Reads a Messages reply, whole or streamed."""

from collections import defaultdict

from arena_gateway.conversation import Call, Reading, Usage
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
    usage_of,
)


def read_reply(body: bytes) -> Reading:
    return read_body(body, _read_whole, _read_stream)


def _read_whole(message: Json) -> Reading:
    blocks = objects_at(message, "content")
    texts = (text_at(block, "text") for block in blocks if block.get("type") == "text")
    calls = (_call(block) for block in blocks if block.get("type") == "tool_use")
    return Reading(
        reply=reply_of(texts, calls) if "content" in message else None,
        usage=_usage(object_at(message, "usage")),
        id=text_at(message, "id") or None,
        model=text_at(message, "model") or None,
        complete=True,
        error=error_of(message),
    )


def _read_stream(events: list[Json]) -> Reading:
    message: Json = {}
    usage: Json = {}
    error = None
    for event in events:
        message = object_at(event, "message") or message
        # Counts are cumulative, so the last one wins.
        counts = object_at(event, "usage") or object_at(object_at(event, "message"), "usage")
        usage |= {name: count for name, count in counts.items() if count is not None}
        error = error_of(event) or error
    blocks = [*objects_at(message, "content"), *_streamed_blocks(events)]
    reading = _read_whole(message | {"usage": usage} | ({"content": blocks} if blocks else {}))
    reading.complete, reading.error = any(event.get("type") == "message_stop" for event in events), error
    return reading


def _streamed_blocks(events: list[Json]) -> list[Json]:
    blocks: dict[int, Json] = {}
    pieces: defaultdict[int, list[str]] = defaultdict(list)
    for event in events:
        index, delta = count_at(event, "index"), object_at(event, "delta")
        if block := object_at(event, "content_block"):
            blocks[index] = block
        pieces[index].append(text_at(delta, "text") or text_at(delta, "partial_json"))
    for index, block in blocks.items():
        if streamed := "".join(pieces[index]):
            block |= {"text": text_at(block, "text") + streamed, "input": streamed}
    return list(blocks.values())


def _call(block: Json) -> Call:
    return Call(text_at(block, "name"), json_text(block.get("input")), text_at(block, "id") or None)


def _usage(usage: Json) -> Usage | None:
    if usage.get("input_tokens") is None:
        return None
    read, written = count_at(usage, "cache_read_input_tokens"), count_at(usage, "cache_creation_input_tokens")
    prompt = count_at(usage, "input_tokens") + read + written
    return usage_of(prompt, count_at(usage, "output_tokens"), read, written)
