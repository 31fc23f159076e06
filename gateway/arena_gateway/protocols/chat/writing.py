"""Writes a Chat reply, whole or as events."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from arena_gateway.conversation import Call, Prompt, Refusal, Reply, Turn, Usage
from arena_gateway.protocols import ids, openai_rules, sse
from arena_gateway.protocols.chat.request import Wire


def new_reply_id(number: int | None = None) -> str:
    return f"chatcmpl-{ids.letters(ids.reply_bytes(number), 29)}"


def why_no_form(reply: Reply, stream: bool) -> str | None:
    return None  # between them, the servers that speak this protocol send every quirk


def render(turn: Turn) -> bytes:
    reply, form = turn.reply, turn.reply.form
    message: dict[str, Any] = {"role": "assistant", "content": None, "refusal": None, "annotations": []}
    message[_text_field(reply)] = reply.text
    if form.reasoning:
        message["reasoning_content"] = form.reasoning
    if reply.calls:
        message["tool_calls"] = [_call(call, call.arguments) for call in reply.calls]
    choices = [] if form.omit == "choices" else [_choice(_finish_reason(reply), message=message)]
    usage = {} if form.omit == "usage" else {"usage": _usage(turn.usage)}
    return msgspec.json.encode(_head(turn, "chat.completion") | {"choices": choices} | usage)


def stream(turn: Turn) -> list[sse.Event]:
    wire: Wire = turn.prompt.wire
    form, options = turn.reply.form, wire.request.stream_options
    with_usage = options is not None and options.include_usage and form.omit != "usage"
    head = _head(turn, "chat.completion.chunk") | ({"usage": None} if with_usage else {})
    chunks = [[]] if form.omit == "choices" else [[choice] for choice in _choices(turn.reply)]
    events = [sse.Event(head | {"choices": choices}) for choices in chunks]
    if form.cut == "error":
        events += stream_error(turn.prompt, openai_rules.shared_error("overload"))
    if form.breaks_off:
        return events
    if with_usage:
        events.append(sse.Event(head | {"choices": [], "usage": _usage(turn.usage)}))
    return [*events, sse.Event(sse.DONE)]


def stream_error(prompt: Prompt, refusal: Refusal) -> list[sse.Event]:
    return [sse.Event(openai_rules.render_error(refusal))]


def _choices(reply: Reply) -> Iterator[dict[str, Any]]:
    for delta in _deltas(reply):
        yield _choice(None, delta=delta)
    if reply.form.packing == "one_chunk":
        calls = [{"index": index, **_call(call, call.arguments)} for index, call in enumerate(reply.calls)]
        yield _choice(_finish_reason(reply), delta={"tool_calls": calls})
    elif not reply.form.breaks_off:
        yield _choice(_finish_reason(reply), delta={})


def _deltas(reply: Reply) -> Iterator[dict[str, Any]]:
    field = _text_field(reply)
    yield {"role": "assistant", "content": None, "refusal": None} | {
        field: None if reply.text is None else ""
    }
    for piece in sse.deltas(reply.form.reasoning or ""):
        yield {"reasoning_content": piece}
    for piece in sse.deltas(reply.text or ""):
        yield {field: piece}
    for index, call in enumerate(reply.calls):
        if reply.form.packing == "one_index":
            yield {"tool_calls": [{"index": 0, **_call(call, call.arguments)}]}
        elif reply.form.packing is None:
            yield {"tool_calls": [{"index": index, **_call(call, "")}]}
            for piece in sse.deltas(call.arguments):
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _text_field(reply: Reply) -> str:
    return "refusal" if reply.form.refusal else "content"


def _head(turn: Turn, kind: str) -> dict[str, Any]:
    return {"id": turn.id, "object": kind, "created": int(time.time()), "model": turn.prompt.model}


def _choice(finish_reason: str | None, **content: object) -> dict[str, Any]:
    return {"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}


def _call(call: Call, arguments: str) -> dict[str, Any]:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _finish_reason(reply: Reply) -> str:
    if reply.form.cut == "length":
        return "length"
    return "tool_calls" if reply.calls else "stop"


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.completion,
        "total_tokens": usage.prompt + usage.completion,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read},
        "completion_tokens_details": {"reasoning_tokens": 0},
    }
