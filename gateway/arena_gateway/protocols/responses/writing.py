"""Writes a Responses reply, whole or as events."""

import secrets
import time
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw

from arena_gateway.conversation import Turn, Usage
from arena_gateway.history import item_id
from arena_gateway.protocols import sse
from arena_gateway.protocols.reading import Json
from arena_gateway.protocols.responses.request import Wire


def new_reply_id() -> str:
    return f"resp_{secrets.token_hex(24)}"


def render(turn: Turn) -> bytes:
    return msgspec.json.encode(_completed(_opened(turn), turn))


def stream(turn: Turn) -> list[sse.Event]:
    opened = _opened(turn)
    completed = _completed(opened, turn)
    steps: list[tuple[str, Json]] = [("created", {"response": opened}), ("in_progress", {"response": opened})]
    for index, item in enumerate(completed["output"]):
        item_steps = _message_steps(item) if item["type"] == "message" else _call_steps(item)
        steps += [(name, {"output_index": index, **fields}) for name, fields in item_steps]
        steps.append(("output_item.done", {"output_index": index, "item": item}))
    steps.append(("completed", {"response": completed}))
    return [
        sse.typed(f"response.{name}", sequence_number=number, **fields)
        for number, (name, fields) in enumerate(steps)
    ]


def _message_steps(item: Json) -> Iterator[tuple[str, Json]]:
    [part] = item["content"]
    place = {"item_id": item["id"], "content_index": 0}
    yield "output_item.added", {"item": item | {"status": "in_progress", "content": []}}
    yield "content_part.added", place | {"part": part | {"text": ""}}
    for piece in sse.deltas(part["text"]):
        yield "output_text.delta", place | {"delta": piece, "logprobs": []}
    yield "output_text.done", place | {"text": part["text"], "logprobs": []}
    yield "content_part.done", place | {"part": part}


def _call_steps(item: Json) -> Iterator[tuple[str, Json]]:
    place = {"item_id": item["id"]}
    yield "output_item.added", {"item": item | {"status": "in_progress", "arguments": ""}}
    for piece in sse.deltas(item["arguments"]):
        yield "function_call_arguments.delta", place | {"delta": piece}
    yield "function_call_arguments.done", place | {"name": item["name"], "arguments": item["arguments"]}


def _opened(turn: Turn) -> Json:
    """A response repeats its request's settings, with the defaults filled in."""
    wire: Wire = turn.prompt.wire
    request = wire.request
    return {
        "id": turn.id,
        "object": "response",
        "created_at": int(time.time()),
        "status": "in_progress",
        "error": None,
        "incomplete_details": None,
        "instructions": request.instructions or None,
        "max_output_tokens": request.max_output_tokens,
        "model": request.model,
        "output": [],
        "parallel_tool_calls": request.parallel_tool_calls is not False,
        "previous_response_id": request.previous_response_id,
        "reasoning": {"effort": None, "summary": None} | (request.reasoning or {}),
        "store": turn.prompt.store,
        "temperature": 1.0 if request.temperature is None else request.temperature,
        "text": {"format": (request.text and request.text.format) or {"type": "text"}},
        "tool_choice": request.tool_choice or "auto",
        "tools": _tools(wire),
        "top_p": 1.0 if request.top_p is None else request.top_p,
        "truncation": "disabled",
        "metadata": request.metadata or {},
    }


_tool_fields = msgspec.json.Decoder(list[dict[str, Raw]])
_FUNCTION_DEFAULTS: Json = {"description": None, "parameters": None, "strict": None}


def _tools(wire: Wire) -> list[Json]:
    if not wire.tools:
        return []
    written = zip(wire.tools, _tool_fields.decode(wire.request.tools), strict=True)
    return [(_FUNCTION_DEFAULTS if tool.type == "function" else {}) | fields for tool, fields in written]


def _completed(opened: Json, turn: Turn) -> Json:
    return opened | {"status": "completed", "output": _output(turn), "usage": _usage(turn.usage)}


def _output(turn: Turn) -> list[Json]:
    reply = turn.reply
    items: list[Json] = []
    if reply.text or not reply.calls:
        part = {"type": "output_text", "text": reply.text or "", "annotations": [], "logprobs": []}
        message = {"type": "message", "status": "completed", "role": "assistant", "content": [part]}
        items.append({"id": item_id(turn.id), **message})
    for index, call in enumerate(reply.calls):
        called = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
        items.append(
            {"id": item_id(turn.id, index), "type": "function_call", "status": "completed", **called}
        )
    return items


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "input_tokens": usage.prompt,
        "input_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.completion,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.prompt + usage.completion,
    }
