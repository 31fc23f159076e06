"""What all three protocols ask of a history: each call has a result, and each result a call."""

from collections.abc import Iterator
from typing import Any, Literal

Json = dict[str, Any]
# "turn" starts a message before which every earlier call must have its result.
Mark = tuple[Literal["call", "result", "turn"], str]


def refusal_of(protocol: str, history: list[Json]) -> str | None:
    """Why a provider refuses this history, if it does."""
    called: set[str] = set()
    awaited: list[str] = []
    for kind, call_id in [*_MARKS[protocol](history), ("turn", "")]:
        if kind == "turn" and awaited:
            return f"No tool output found for the call {awaited[0]}."
        if kind == "call":
            called.add(call_id)
            awaited.append(call_id)
        elif kind == "result" and call_id not in called:
            return f"No tool call found for the output {call_id}."
        elif kind == "result" and call_id in awaited:
            awaited.remove(call_id)
    return None


def _chat(history: list[Json]) -> Iterator[Mark]:
    """Results come straight after their calls."""
    for message in history:
        yield ("result", message["tool_call_id"]) if message["role"] == "tool" else ("turn", "")
        for call in message.get("tool_calls") or []:
            yield "call", call["id"]


def _responses(history: list[Json]) -> Iterator[Mark]:
    """A result may come anywhere after its call."""
    for item in history:
        if item.get("type") in ("function_call", "function_call_output"):
            yield "call" if item["type"] == "function_call" else "result", item["call_id"]


def _messages(history: list[Json]) -> Iterator[Mark]:
    """Results come in the user's next turn. Messages in a row with one role are one turn."""
    role = None
    for message in history:
        if (role, message["role"]) == ("user", "assistant"):
            yield "turn", ""
        role = message["role"]
        for block in message["content"] if isinstance(message["content"], list) else []:
            if block["type"] == "tool_use":
                yield "call", block["id"]
            elif block["type"] == "tool_result":
                yield "result", block["tool_use_id"]


_MARKS = {"chat": _chat, "responses": _responses, "messages": _messages}
