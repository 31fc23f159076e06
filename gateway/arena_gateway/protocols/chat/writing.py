"""Writes a Chat reply, whole or as events."""

import time
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from arena_gateway.conversation import ApiError, Call, Completion, Prompt, Reply, Usage
from arena_gateway.protocols import sse
from arena_gateway.protocols.chat.request import Wire
from arena_gateway.protocols.openai import rules as openai_rules


def render(turn: Completion) -> bytes:
    reply, quirks = turn.reply, turn.reply.quirks
    message: dict[str, Any] = {"role": "assistant", "content": None, "refusal": None, "annotations": []}
    message[_text_field(reply)] = reply.text
    if quirks.reasoning:
        message["reasoning_content"] = quirks.reasoning
    if reply.calls and turn.prompt.single_call:
        message["function_call"] = {"name": reply.calls[0].name, "arguments": reply.calls[0].arguments}
    elif reply.calls:
        message["tool_calls"] = [_call(turn.prompt, call, call.arguments) for call in reply.calls]
    choices = [] if quirks.omit == "choices" else [_choice(_finish_reason(turn), message=message)]
    return msgspec.json.encode(
        _head(turn, "chat.completion") | {"choices": choices, "usage": _usage(turn.usage)}
    )


def stream(turn: Completion) -> list[sse.Event]:
    wire: Wire = turn.prompt.wire
    quirks, options = turn.reply.quirks, wire.request.stream_options
    with_usage = options is not None and options.include_usage
    head = _head(turn, "chat.completion.chunk") | ({"usage": None} if with_usage else {})
    chunks = [[]] if quirks.omit == "choices" else [[choice] for choice in _choices(turn)]
    events = [sse.Event(head | {"choices": choices}) for choices in chunks]
    if quirks.cut == "error":
        events += stream_error(turn.prompt, openai_rules.shared_error("overload"))
    if quirks.breaks_off:
        return events
    if with_usage:
        events.append(sse.Event(head | {"choices": [], "usage": _usage(turn.usage)}))
    return [*events, sse.Event(sse.DONE)]


def stream_error(prompt: Prompt, refusal: ApiError) -> list[sse.Event]:
    return [sse.Event(openai_rules.render_error(refusal))]


def without_usage(chunk: dict[str, Any]) -> dict[str, Any] | None:
    """None for a stream's chunk that held nothing else."""
    usage = chunk.pop("usage", None)
    return None if usage and not chunk.get("choices") else chunk


def _choices(turn: Completion) -> Iterator[dict[str, Any]]:
    prompt, reply = turn.prompt, turn.reply
    call_deltas = _function_deltas(reply) if prompt.single_call else _call_deltas(prompt, reply)
    for delta in chain(_text_deltas(reply), call_deltas):
        yield _choice(None, delta=delta)
    if reply.quirks.packing == "one_chunk" and not prompt.single_call:
        calls = [
            {"index": index, **_call(prompt, call, call.arguments)} for index, call in enumerate(reply.calls)
        ]
        yield _choice(_finish_reason(turn), delta={"tool_calls": calls})
    elif not reply.quirks.breaks_off:
        yield _choice(_finish_reason(turn), delta={})


def _text_deltas(reply: Reply) -> Iterator[dict[str, Any]]:
    field = _text_field(reply)
    yield {"role": "assistant", "content": None, "refusal": None} | {
        field: None if reply.text is None else ""
    }
    for piece in sse.deltas(reply.quirks.reasoning or ""):
        yield {"reasoning_content": piece}
    for piece in sse.deltas(reply.text or ""):
        yield {field: piece}


def _function_deltas(reply: Reply) -> Iterator[dict[str, Any]]:
    for call in reply.calls[:1]:
        yield {"function_call": {"name": call.name, "arguments": ""}}
        for piece in sse.deltas(call.arguments):
            yield {"function_call": {"arguments": piece}}


def _call_deltas(prompt: Prompt, reply: Reply) -> Iterator[dict[str, Any]]:
    for index, call in enumerate(reply.calls):
        if reply.quirks.packing == "one_index":
            yield {"tool_calls": [{"index": 0, **_call(prompt, call, call.arguments)}]}
        elif reply.quirks.packing is None:
            yield {"tool_calls": [{"index": index, **_call(prompt, call, "")}]}
            kind, field = _kind_of(prompt, call)
            for piece in sse.deltas(call.arguments):
                yield {"tool_calls": [{"index": index, kind: {field: piece}}]}


def _text_field(reply: Reply) -> str:
    return "refusal" if reply.quirks.refusal else "content"


def _head(turn: Completion, kind: str) -> dict[str, Any]:
    return {"id": turn.id, "object": kind, "created": int(time.time()), "model": turn.prompt.model}


def _choice(finish_reason: str | None, **content: object) -> dict[str, Any]:
    return {"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}


def _call(prompt: Prompt, call: Call, arguments: str) -> dict[str, Any]:
    kind, field = _kind_of(prompt, call)
    return {"id": call.id, "type": kind, kind: {"name": call.name, field: arguments}}


def _kind_of(prompt: Prompt, call: Call) -> tuple[str, str]:
    """The call's type, and the field that holds its arguments."""
    wire: Wire = prompt.wire
    is_custom = any(tool.custom and tool.custom.name == call.name for tool in wire.tools)
    return ("custom", "input") if is_custom else ("function", "arguments")


def _finish_reason(turn: Completion) -> str:
    prompt, reply = turn.prompt, turn.reply
    if reply.quirks.cut == "length":
        return "length"
    # A call that the request named counts as an ordinary end, except with a reasoning model.
    if not reply.calls or (prompt.names_a_tool and not openai_rules.is_reasoning_model(prompt.model)):
        return "stop"
    return "function_call" if prompt.single_call else "tool_calls"


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.completion,
        "total_tokens": usage.prompt + usage.completion,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read},
        "completion_tokens_details": {"reasoning_tokens": 0},
    }
