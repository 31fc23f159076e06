"""The Responses requests that OpenAI rejects."""

from itertools import zip_longest
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena_gateway.conversation import ErrorName, Message, Prompt, Reasoning, Refusal
from arena_gateway.history import item_id, reasoning_id
from arena_gateway.protocols import openai_rules
from arena_gateway.protocols.decoding import check_limits, missing
from arena_gateway.protocols.responses.request import CALLS, RESULTS, Definition, Item, Wire

_CHAT_PARTS = ("text", "image_url", "file")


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
    if prompt.response_format and prompt.response_format.get("strict"):
        schema = prompt.response_format.get("schema")
        openai_rules.check_strict_schema(
            schema, "response_format", "text.format.schema", "invalid_json_schema"
        )
    for index, item in enumerate(wire.items):
        _check_item(item, f"input[{index}]")
    _check_reasoning_is_paired(wire.items)
    # The gateway keeps no conversation objects, so it cannot tell which calls one holds.
    if not request.conversation:
        _check_calls_have_results(prompt.messages)


def check_reasoning(prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
    """The provider knows a call by its item's id. One that comes back without that id is new to it."""
    wire: Wire = prompt.wire
    sent = {item.id for item in wire.items}
    for reasoning in given.values():
        needed, stem = reasoning_id(reasoning.reply_id), item_id(reasoning.reply_id, 0)[:-2]
        call = next((item.id for item in wire.items if item.id and item.id.startswith(stem)), None)
        if call and needed not in sent:
            problem = f"was provided without its required 'reasoning' item: '{needed}'."
            raise Refusal(f"Item '{call}' of type 'function_call' {problem}", param="input")


def named_error(name: ErrorName, stream: bool) -> Refusal:
    if name != "overflow":
        return openai_rules.shared_error(name)
    message = "Your input exceeds the context window of this model. Please adjust your input and try again."
    return Refusal(message, status=200 if stream else 400, param="input", code="context_length_exceeded")


def _check_tool(tool: Definition, place: str) -> None:
    if tool.type not in ("function", "custom"):
        return
    if tool.name is None:
        raise missing(f"{place}.name")
    openai_rules.check_tool_name(tool.name, f"{place}.name")
    if tool.strict:
        subject, code = f"function '{tool.name}'", "invalid_function_parameters"
        openai_rules.check_strict_schema(tool.parameters, subject, f"{place}.parameters", code)


def _check_item(item: Item, place: str) -> None:
    kind = item.kind
    if kind == "message":
        _require(item, place, "role", "content")
        for number, part in enumerate(item.content if isinstance(item.content, list) else ()):
            if part.type in _CHAT_PARTS:
                param = f"{place}.content[{number}].type"
                message = f"Invalid value: '{part.type}'. It is a type of the Chat Completions API."
                raise Refusal(message, param=param, code="invalid_value")
    elif kind in CALLS:
        _require(item, place, "call_id", "name")
        if not item.call_id:
            message = f"Invalid '{place}.call_id': empty string. Expected a string with minimum length 1."
            raise Refusal(message, param=f"{place}.call_id", code="empty_string")
        if kind == "function_call":
            openai_rules.check_tool_name(item.name or "", f"{place}.name")
            openai_rules.check_arguments(item.arguments, f"{place}.arguments")
    elif kind in RESULTS:
        _require(item, place, "output")
        if not isinstance(item.output, str | list):
            message = f"Invalid type for '{place}.output': expected a string or an array."
            raise Refusal(message, param=f"{place}.output", code="invalid_type")


def _require(item: Item, place: str, *fields: str) -> None:
    for field in fields:
        if getattr(item, field) is None:
            raise missing(f"{place}.{field}")


def _check_reasoning_is_paired(items: list[Item]) -> None:
    """The provider knows by its id which item followed. All that shows here is that no such item does."""
    for item, following in zip_longest(items, items[1:]):
        if item.type == "reasoning" and item.id and (not following or (following.role and not following.id)):
            message = (
                f"Item '{item.id}' of type 'reasoning' was provided without its required following item."
            )
            raise Refusal(message, param="input")


def _check_calls_have_results(messages: list[Message]) -> None:
    calls = dict.fromkeys(call.id for message in messages for call in message.calls)
    results = dict.fromkeys(message.call_id for message in messages if message.role == "tool")
    for call_id in results:
        if call_id is not None and call_id not in calls:
            raise Refusal(
                f"No tool call found for function call output with call_id {call_id}.", param="input"
            )
    for call_id in calls:
        if call_id not in results:
            raise Refusal(f"No tool output found for function call {call_id}.", param="input")
