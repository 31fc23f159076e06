"""Writes a Responses reply, whole or as events."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw

from arena_gateway.conversation import ApiError, Call, Completion, Prompt, Reply, Usage
from arena_gateway.protocols import ids, sse
from arena_gateway.protocols.openai import rules as openai_rules
from arena_gateway.protocols.reading import Json, object_at
from arena_gateway.protocols.responses.items import CALL_PREFIXES, item_id, reasoning_id
from arena_gateway.protocols.responses.request import Wire

_Step = tuple[str, Json]  # an event's name, less its prefix, and its fields


def new_reply_id(number: int | None = None) -> str:
    return f"resp_{ids.reply_bytes(number).hex()}"


def why_no_form(reply: Reply, stream: bool) -> str | None:
    if reply.quirks.packing:
        return "on responses, each call has events of its own"
    if any(call.id == "" for call in reply.calls):
        return "on responses, the provider would not take back a call with an empty id"
    return None


def render(turn: Completion) -> bytes:
    return msgspec.json.encode(_closed(_opened(turn.id, turn.prompt), turn))


def stream(turn: Completion) -> list[sse.Event]:
    opened = _opened(turn.id, turn.prompt)
    closed = _closed(opened, turn)
    steps = _opening(opened)
    for index, item in enumerate(closed["output"]):
        steps += [
            (name, {"output_index": index, **fields}) for name, fields in _ITEM_STEPS[item["type"]](item)
        ]
        steps.append(("output_item.done", {"output_index": index, "item": item}))
    if not turn.reply.quirks.breaks_off:
        return _events([*steps, (closed["status"], {"response": closed})])
    while steps[-1][0].endswith(".done"):
        steps.pop()
    if turn.reply.quirks.cut == "error":
        steps += _failure(opened, openai_rules.shared_error("overload"))
    return _events(steps)


def stream_error(prompt: Prompt, refusal: ApiError) -> list[sse.Event]:
    opened = _opened(new_reply_id(), prompt)
    # The errors that OpenAI itself puts in a stream come after it has opened the response.
    return _events([*(_opening(opened) if refusal.status == 200 else ()), *_failure(opened, refusal)])


def without_usage(document: Json) -> Json:
    """Takes a whole response, or an event that may hold one."""
    (object_at(document, "response") or document).pop("usage", None)
    return document


def _events(steps: list[_Step]) -> list[sse.Event]:
    return [
        sse.typed(name if name == "error" else f"response.{name}", sequence_number=number, **fields)
        for number, (name, fields) in enumerate(steps)
    ]


def _opening(opened: Json) -> list[_Step]:
    return [("created", {"response": opened}), ("in_progress", {"response": opened})]


def _failure(opened: Json, refusal: ApiError) -> list[_Step]:
    failed = opened | {"status": "failed", "error": {"code": refusal.code, "message": refusal.message}}
    return [("error", {"error": openai_rules.error_object(refusal)}), ("failed", {"response": failed})]


def _message_steps(item: Json) -> Iterator[_Step]:
    [part] = item["content"]
    kind = part["type"]
    field, extra = ("refusal", {}) if kind == "refusal" else ("text", {"logprobs": list[Json]()})
    place = {"item_id": item["id"], "content_index": 0}
    yield "output_item.added", {"item": item | {"status": "in_progress", "content": []}}
    yield "content_part.added", place | {"part": part | {field: ""}}
    for piece in sse.deltas(part[field]):
        yield f"{kind}.delta", place | {"delta": piece, **extra}
    yield f"{kind}.done", place | {field: part[field], **extra}
    yield "content_part.done", place | {"part": part}


def _reasoning_steps(item: Json) -> Iterator[_Step]:
    [part] = item["summary"]
    place = {"item_id": item["id"], "summary_index": 0}
    yield "output_item.added", {"item": item | {"summary": []}}
    yield "reasoning_summary_part.added", place | {"part": part | {"text": ""}}
    for piece in sse.deltas(part["text"]):
        yield "reasoning_summary_text.delta", place | {"delta": piece}
    yield "reasoning_summary_text.done", place | {"text": part["text"]}
    yield "reasoning_summary_part.done", place | {"part": part}


def _call_steps(item: Json) -> Iterator[_Step]:
    place = {"item_id": item["id"]}
    yield "output_item.added", {"item": item | {"status": "in_progress", "arguments": ""}}
    for piece in sse.deltas(item["arguments"]):
        yield "function_call_arguments.delta", place | {"delta": piece}
    yield "function_call_arguments.done", place | {"name": item["name"], "arguments": item["arguments"]}


def _custom_call_steps(item: Json) -> Iterator[_Step]:
    place = {"item_id": item["id"]}
    yield "output_item.added", {"item": item | {"status": "in_progress", "input": ""}}
    for piece in sse.deltas(item["input"]):
        yield "custom_tool_call_input.delta", place | {"delta": piece}
    yield "custom_tool_call_input.done", place | {"input": item["input"]}


_ITEM_STEPS = {
    "message": _message_steps,
    "reasoning": _reasoning_steps,
    "function_call": _call_steps,
    "custom_tool_call": _custom_call_steps,
}


def _opened(reply_id: str, prompt: Prompt) -> Json:
    """A response repeats its request's settings, with the defaults filled in."""
    wire: Wire = prompt.wire
    request = wire.request
    return {
        "id": reply_id,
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
        "store": prompt.store,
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


def _closed(opened: Json, turn: Completion) -> Json:
    quirks = turn.reply.quirks
    output = [] if quirks.omit == "choices" else _output(turn)
    closed = opened | {"status": "completed", "output": output}
    if quirks.cut == "length":
        output[-1]["status"] = "incomplete"
        closed |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return closed | {"usage": _usage(turn.usage)}


def _output(turn: Completion) -> list[Json]:
    reply = turn.reply
    items: list[Json] = []
    if reasoning := reply.quirks.reasoning:
        thought = {
            "summary": [{"type": "summary_text", "text": reasoning}],
            "encrypted_content": ids.seal(reasoning),
        }
        items.append({"id": reasoning_id(turn.id), "type": "reasoning", **thought})
    if reply.text or not reply.calls:
        message = {"type": "message", "status": "completed", "role": "assistant", "content": [_part(reply)]}
        items.append({"id": item_id(turn.id), **message})
    return items + [_call(turn, index, call) for index, call in enumerate(reply.calls)]


def _call(turn: Completion, index: int, call: Call) -> Json:
    """A call in the form that goes with its tool. One to an unknown tool is a function's."""
    wire: Wire = turn.prompt.wire
    offer = next((each for each in wire.offers if each.definition.name == call.name), None)
    is_custom = offer is not None and offer.definition.type == "custom"
    kind, field = ("custom_tool_call", "input") if is_custom else ("function_call", "arguments")
    item: Json = {"id": item_id(turn.id, index, CALL_PREFIXES[kind]), "type": kind, "status": "completed"}
    item |= {"call_id": call.id, "name": call.name, field: call.arguments}
    if offer and offer.namespace:
        item["namespace"] = offer.namespace
    if offer and offer.definition.is_async:
        item["async"] = True
    return item


def _part(reply: Reply) -> Json:
    if reply.quirks.refusal:
        return {"type": "refusal", "refusal": reply.text or ""}
    return {"type": "output_text", "text": reply.text or "", "annotations": [], "logprobs": []}


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "input_tokens": usage.prompt,
        "input_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.completion,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.prompt + usage.completion,
    }
