"""Writes a Messages reply, whole or as events."""

from collections.abc import Iterator

import msgspec

from arena_gateway.conversation import ApiError, Call, Completion, Prompt, Reply, Usage
from arena_gateway.protocols import ids, sse
from arena_gateway.protocols.messages.errors import named_error, render_error
from arena_gateway.protocols.reading import Json, load


def why_no_form(reply: Reply, stream: bool) -> str | None:
    if reply.quirks.packing:
        return "on messages, each call has events of its own"
    if reply.quirks.omit == "usage":
        return "on messages, usage is a required part of every reply"
    if reply.has_odd_ids:
        return "on messages, the provider would not take back a call whose id is empty or repeated"
    malformed = [call.arguments for call in reply.calls if load(call.arguments) is None]
    if malformed and not stream:
        return "on messages, a call's arguments are always a JSON object, except in a stream"
    if any(arguments.strip() and not arguments.lstrip().startswith("{") for arguments in malformed):
        return "on messages, a call's arguments always begin as a JSON object"
    if "" in malformed:
        return "on messages, a stream with no text for a call's arguments means an empty object"
    return None


def render(turn: Completion) -> bytes:
    reply = turn.reply
    content: list[Json] = []
    if reasoning := reply.quirks.reasoning:
        content.append({"type": "thinking", "thinking": reasoning, "signature": ids.seal(reasoning)})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    content += [_use(call, load(call.arguments) or _finished_part(call.arguments)) for call in reply.calls]
    return msgspec.json.encode(
        _opened(turn) | {"content": content, **_stop(turn), "usage": _usage(turn.usage)}
    )


def stream(turn: Completion) -> list[sse.Event]:
    usage = _usage(turn.usage)
    first_usage = usage | {"output_tokens": min(1, turn.usage.completion)}
    events = [sse.typed("message_start", message=_opened(turn) | {"usage": first_usage}), sse.typed("ping")]
    for index, (block, deltas) in enumerate(_blocks(turn.reply)):
        events.append(sse.typed("content_block_start", index=index, content_block=block))
        events += [sse.typed("content_block_delta", index=index, delta=delta) for delta in deltas]
        events.append(sse.typed("content_block_stop", index=index))
    quirks = turn.reply.quirks
    if quirks.breaks_off or (quirks.cut and turn.reply.calls):
        events.pop()  # nor does the provider close a call that the token limit has cut
    if quirks.cut == "error":
        events += stream_error(turn.prompt, named_error("overload", stream=True))
    if quirks.breaks_off:
        return events
    # The closing usage is cumulative, and repeats the input's counts.
    return [*events, sse.typed("message_delta", delta=_stop(turn), usage=usage), sse.typed("message_stop")]


def stream_error(prompt: Prompt, refusal: ApiError) -> list[sse.Event]:
    return [sse.Event(render_error(refusal), "error")]


def _finished_part(arguments: str) -> Json:
    """A whole reply shows a cut call with the values that were finished. A number may not have been."""
    return {} if arguments[-1:].isdigit() else load(arguments + "}") or {}


def _blocks(reply: Reply) -> Iterator[tuple[Json, list[Json]]]:
    if reasoning := reply.quirks.reasoning:
        thoughts = [{"type": "thinking_delta", "thinking": piece} for piece in sse.deltas(reasoning)]
        signature = {"type": "signature_delta", "signature": ids.seal(reasoning)}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [*thoughts, signature]
    if reply.text:
        yield (
            {"type": "text", "text": ""},
            [{"type": "text_delta", "text": text} for text in sse.deltas(reply.text)],
        )
    for call in reply.calls:
        # The first delta is empty, and a call with no arguments has no other.
        pieces = ["", *sse.deltas("" if call.arguments == "{}" else call.arguments)]
        yield _use(call, {}), [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def _opened(turn: Completion) -> Json:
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


def _stop(turn: Completion) -> Json:
    if turn.reply.quirks.cut == "length":
        return {"stop_reason": "max_tokens", "stop_sequence": None}
    if turn.reply.quirks.refusal:
        return {"stop_reason": "refusal", "stop_sequence": None, "stop_details": {"type": "refusal"}}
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
