"""Writes a Chat reply, whole or as events."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from arena_gateway.conversation import Call, Reply, Turn, Usage
from arena_gateway.protocols import ids, sse
from arena_gateway.protocols.chat.request import Wire


def new_reply_id() -> str:
    return f"chatcmpl-{ids.random_letters(29)}"


def render(turn: Turn) -> bytes:
    reply = turn.reply
    message: dict[str, Any] = {"role": "assistant", "content": reply.text, "refusal": None, "annotations": []}
    if reply.calls:
        message["tool_calls"] = [_call(call, call.arguments) for call in reply.calls]
    choices = [_choice(_finish_reason(reply), message=message)]
    return msgspec.json.encode(
        _head(turn, "chat.completion") | {"choices": choices, "usage": _usage(turn.usage)}
    )


def stream(turn: Turn) -> list[sse.Event]:
    wire: Wire = turn.prompt.wire
    options = wire.request.stream_options
    with_usage = options is not None and options.include_usage
    head = _head(turn, "chat.completion.chunk") | ({"usage": None} if with_usage else {})
    choices = [_choice(None, delta=delta) for delta in _deltas(turn.reply)]
    choices.append(_choice(_finish_reason(turn.reply), delta={}))
    events = [sse.Event(head | {"choices": [choice]}) for choice in choices]
    if with_usage:
        events.append(sse.Event(head | {"choices": [], "usage": _usage(turn.usage)}))
    return [*events, sse.Event(sse.DONE)]


def _deltas(reply: Reply) -> Iterator[dict[str, Any]]:
    yield {"role": "assistant", "content": None if reply.text is None else "", "refusal": None}
    for piece in sse.deltas(reply.text or ""):
        yield {"content": piece}
    for index, call in enumerate(reply.calls):
        yield {"tool_calls": [{"index": index, **_call(call, "")}]}
        for piece in sse.deltas(call.arguments):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _head(turn: Turn, kind: str) -> dict[str, Any]:
    return {"id": turn.id, "object": kind, "created": int(time.time()), "model": turn.prompt.model}


def _choice(finish_reason: str | None, **content: object) -> dict[str, Any]:
    return {"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}


def _call(call: Call, arguments: str) -> dict[str, Any]:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _finish_reason(reply: Reply) -> str:
    return "tool_calls" if reply.calls else "stop"


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.completion,
        "total_tokens": usage.prompt + usage.completion,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read},
        "completion_tokens_details": {"reasoning_tokens": 0},
    }
