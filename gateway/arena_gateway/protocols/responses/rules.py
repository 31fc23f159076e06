"""The Responses requests that OpenAI rejects."""

from collections import Counter
from itertools import zip_longest
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena_gateway.conversation import ApiError, Message, Prompt, Reasoning
from arena_gateway.protocols.decoding import check_limits, missing
from arena_gateway.protocols.openai import rules as openai_rules
from arena_gateway.protocols.responses.items import CALL_PREFIXES, item_id, reasoning_id
from arena_gateway.protocols.responses.request import (
    CALLS,
    RESULTS,
    Definition,
    Item,
    Wire,
    is_openai_reasoning,
)

_CHAT_PARTS = ("text", "image_url", "file")
_LONGEST_CALL_ID = 64


class _Limits(Struct):
    temperature: Annotated[float, Meta(ge=0, le=2)] | None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None
    max_output_tokens: Annotated[int, Meta(ge=16)] | None
    tool_choice: Literal["auto", "none", "required"] | dict[str, Any] | None


def validate(prompt: Prompt) -> None:
    wire: Wire = prompt.wire
    request = wire.request
    check_limits(request, _Limits)
    if not (request.model or request.prompt):
        raise missing("model")
    if not (wire.items or prompt.messages or request.prompt or request.conversation):
        raise missing("input")
    for index, tool in enumerate(wire.tools):
        _check_tool(tool, f"tools[{index}]")
    openai_rules.check_format(prompt.response_format, "text.format.schema", "invalid_json_schema")
    for index, item in enumerate(wire.items):
        _check_item(item, f"input[{index}]")
    _check_ids_differ(wire.items)
    _check_reasoning_is_paired(wire.items)
    # The gateway keeps no conversation objects, so it cannot tell which calls one holds.
    if not request.conversation:
        _check_calls_have_results(prompt.messages, wire)


def check_reasoning(prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
    """The provider knows a call by its item's id. One that comes back without that id is new to it."""
    wire: Wire = prompt.wire
    sent = {item.id for item in wire.items}
    for reasoning in given.values():
        needed = reasoning_id(reasoning.reply_id)
        stems = tuple(item_id(reasoning.reply_id, 0, prefix)[:-2] for prefix in CALL_PREFIXES.values())
        call = next((item.id for item in wire.items if item.id and item.id.startswith(stems)), None)
        if call and needed not in sent:
            problem = f"was provided without its required 'reasoning' item: '{needed}'."
            raise ApiError(f"Item '{call}' of type 'function_call' {problem}", param="input")


def _check_tool(tool: Definition, place: str) -> None:
    if tool.type not in ("function", "custom"):
        return
    if tool.name is None:
        raise missing(f"{place}.name")
    openai_rules.check_function(tool.name, tool.parameters, bool(tool.strict), place)


def _check_item(item: Item, place: str) -> None:
    kind = item.kind
    if kind in CALLS or kind in RESULTS:
        openai_rules.check_length(item.call_id or "", _LONGEST_CALL_ID, f"{place}.call_id")
    if kind == "message":
        _require(item, place, "role", "content")
        for number, part in enumerate(item.content if isinstance(item.content, list) else ()):
            _check_part(part.type, item.role, f"{place}.content[{number}].type")
    elif kind in CALLS:
        _require(item, place, "call_id", "name")
        if not item.call_id:
            message = f"Invalid '{place}.call_id': empty string. Expected a string with minimum length 1."
            raise ApiError(message, param=f"{place}.call_id", code="empty_string")
        if kind == "function_call":
            openai_rules.check_tool_name(item.name or "", f"{place}.name")
            openai_rules.check_arguments(item.arguments, f"{place}.arguments")
    elif kind in RESULTS:
        _require(item, place, "output")
        if not isinstance(item.output, str | list):
            message = f"Invalid type for '{place}.output': expected a string or an array."
            raise ApiError(message, param=f"{place}.output", code="invalid_type")


def _check_part(kind: str | None, role: str | None, param: str) -> None:
    if kind in _CHAT_PARTS:
        problem = "It is a type of the Chat Completions API."
    elif role == "assistant" and kind == "input_text":
        problem = "Supported values are: 'output_text' and 'refusal'."
    else:
        return
    raise ApiError(f"Invalid value: '{kind}'. {problem}", param=param, code="invalid_value")


def _check_ids_differ(items: list[Item]) -> None:
    for repeated, count in Counter(item.id for item in items if item.id).items():
        if count > 1:
            advice = "Remove duplicate items from your input and try again."
            raise ApiError(f"Duplicate item found with id {repeated}. {advice}", param="input")


def _require(item: Item, place: str, *fields: str) -> None:
    for field in fields:
        if getattr(item, field) is None:
            raise missing(f"{place}.{field}")


def _check_reasoning_is_paired(items: list[Item]) -> None:
    """The provider knows by its id which item followed. All that shows here is that no such item does."""
    for item, following in zip_longest(items, items[1:]):
        if is_openai_reasoning(item) and (not following or (following.role and not following.id)):
            message = (
                f"Item '{item.id}' of type 'reasoning' was provided without its required following item."
            )
            raise ApiError(message, param="input")


def _check_calls_have_results(messages: list[Message], wire: Wire) -> None:
    calls = {call.id: call.name for message in messages for call in message.calls}
    # These may have a result, and need none.
    optional = {item.call_id for item in wire.items if item.is_async or item.type == "tool_search_call"}
    async_tools = {offer.definition.name for offer in wire.offers if offer.definition.is_async}
    results = dict.fromkeys(message.call_id for message in messages if message.role == "tool")
    for call_id in results:
        if call_id is not None and call_id not in calls and call_id not in optional:
            raise ApiError(
                f"No tool call found for function call output with call_id {call_id}.", param="input"
            )
    for call_id, name in calls.items():
        if call_id not in results and call_id not in optional and name not in async_tools:
            raise ApiError(f"No tool output found for function call {call_id}.", param="input")
