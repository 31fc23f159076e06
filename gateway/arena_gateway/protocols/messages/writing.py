"""Writes a Messages reply, whole or as events."""

from collections.abc import Iterator

import msgspec

from arena_gateway.conversation import Call, Reply, Turn, Usage
from arena_gateway.protocols import ids, sse
from arena_gateway.protocols.reading import Json, load


def new_reply_id() -> str:
    return f"msg_01{ids.random_letters(22)}"


def call_id(digest: bytes) -> str:
    return f"toolu_01{ids.letters(digest, 22)}"


def can_carry(reply: Reply) -> bool:
    """A call's input is an object here, not a text, so it cannot be malformed."""
    return all(load(call.arguments) is not None for call in reply.calls)


def render(turn: Turn) -> bytes:
    reply = turn.reply
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [_use(call, load(call.arguments) or {}) for call in reply.calls]
    return msgspec.json.encode(
        _opened(turn) | {"content": content, **_stop(turn), "usage": _usage(turn.usage)}
    )


def stream(turn: Turn) -> list[sse.Event]:
    usage = _usage(turn.usage)
    first_usage = usage | {"output_tokens": min(1, turn.usage.completion)}
    events = [sse.typed("message_start", message=_opened(turn) | {"usage": first_usage}), sse.typed("ping")]
    for index, (block, deltas) in enumerate(_blocks(turn.reply)):
        events.append(sse.typed("content_block_start", index=index, content_block=block))
        events += [sse.typed("content_block_delta", index=index, delta=delta) for delta in deltas]
        events.append(sse.typed("content_block_stop", index=index))
    # The closing usage is cumulative, and repeats the input's counts.
    return [*events, sse.typed("message_delta", delta=_stop(turn), usage=usage), sse.typed("message_stop")]


def _blocks(reply: Reply) -> Iterator[tuple[Json, list[Json]]]:
    if reply.text:
        yield (
            {"type": "text", "text": ""},
            [{"type": "text_delta", "text": text} for text in sse.deltas(reply.text)],
        )
    for call in reply.calls:
        # The first delta is empty, and a call with no arguments has no other.
        pieces = ["", *sse.deltas("" if call.arguments == "{}" else call.arguments)]
        yield _use(call, {}), [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def _opened(turn: Turn) -> Json:
    return {
        "id": turn.id,
        "type": "message",
        "role": "assistant",
        "model": turn.prompt.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
    }


def _use(call: Call, arguments: Json) -> Json:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}


def _stop(turn: Turn) -> Json:
    if turn.reply.calls:
        return {"stop_reason": "tool_use", "stop_sequence": None}
    return {
        "stop_reason": "stop_sequence" if turn.stop_sequence else "end_turn",
        "stop_sequence": turn.stop_sequence,
    }


def _usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.prompt - usage.cache_read - usage.cache_write,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_read_input_tokens": usage.cache_read,
        "output_tokens": usage.completion,
    }
