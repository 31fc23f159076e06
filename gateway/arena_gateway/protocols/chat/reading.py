"""Reads a Chat reply, whole or streamed. Of several choices, the first is the reply."""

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


def read_reply(body: bytes) -> Reading:
    return read_body(body, _read_whole, _read_stream)


def _read_whole(whole: Json) -> Reading:
    reading = Reading(complete=True)
    _read_envelope(whole, reading)
    for choice in objects_at(whole, "choices")[:1]:
        message = object_at(choice, "message")
        reading.reply = reply_of([_text(message)], map(_call, _calls_in(message)))
        reading.truncated = choice.get("finish_reason") == "length"
        reading.error = error_of(choice) or reading.error
    reading.aside = _aside([whole], "message")
    return reading


def _read_stream(chunks: list[Json]) -> Reading:
    reading, finished = Reading(), False
    deltas: list[Json] = []
    for chunk in chunks:
        _read_envelope(chunk, reading)
        for choice in objects_at(chunk, "choices"):
            if not choice.get("index"):
                deltas.append(object_at(choice, "delta"))
                reading.truncated |= choice.get("finish_reason") == "length"
                finished = finished or bool(choice.get("finish_reason"))
    if deltas:
        reading.reply = reply_of(map(_text, deltas), _joined_calls(deltas))
    reading.aside = "" if reading.meters else _aside(chunks, "delta")
    # Some servers send no [DONE]; after the finish reason and the usage, nothing else can be missing.
    done = any(chunk.get("type") == "[DONE]" for chunk in chunks)
    reading.complete = done or (finished and bool(reading.meters))
    return reading


def _read_envelope(envelope: Json, reading: Reading) -> None:
    reading.id = reading.id or text_at(envelope, "id") or None
    reading.model = reading.model or text_at(envelope, "model") or None
    reading.error = error_of(envelope) or reading.error
    usage = object_at(envelope, "usage") or object_at(object_at(envelope, "x_groq"), "usage")
    if usage.get("prompt_tokens") is not None:
        usage["completion_tokens"] = count_at(usage, "completion_tokens")
        reading.meters = [Meter("chat", usage, service_tier=text_at(envelope, "service_tier"))]


def _aside(envelopes: list[Json], key: str) -> str:
    texts = []
    for choice in (choice for envelope in envelopes for choice in objects_at(envelope, "choices")):
        message = object_at(choice, key)
        texts.append(text_at(message, "reasoning_content") or text_at(message, "reasoning"))
        if choice.get("index"):
            texts += [_text(message), *(_call(call).arguments for call in _calls_in(message))]
    return "".join(texts)


def _text(message: Json) -> str:
    parts = (text_at(part, "text") for part in objects_at(message, "content") if part.get("type") == "text")
    return text_at(message, "content") or "".join(parts) or text_at(message, "refusal")


def _calls_in(message: Json) -> list[Json]:
    older = object_at(message, "function_call")  # some servers send one with empty fields beside every text
    return objects_at(message, "tool_calls") or ([{"function": older}] if any(older.values()) else [])


def _call(call: Json) -> Call:
    called = object_at(call, "function") or object_at(call, "custom")
    arguments = json_text(called.get("arguments", called.get("input")))
    return Call(text_at(called, "name"), arguments, text_at(call, "id") or None)


def _joined_calls(deltas: list[Json]) -> list[Call]:
    calls: list[list[Call]] = []
    by_index: dict[int, list[Call]] = {}
    for fragment in (fragment for delta in deltas for fragment in _calls_in(delta)):
        index, piece = count_at(fragment, "index"), _call(fragment)
        # Some servers put every call at index 0, so a new id with a name starts a new call too.
        if index not in by_index or (piece.name and piece.id not in (None, by_index[index][0].id)):
            by_index[index] = []
            calls.append(by_index[index])
        by_index[index].append(piece)
    return [
        Call(
            next((piece.name for piece in pieces if piece.name), ""),
            "".join(piece.arguments for piece in pieces),
            pieces[0].id,
        )
        for pieces in calls
    ]
