"""The Chat requests that OpenAI rejects."""

import re
from collections import Counter
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena_gateway.conversation import ApiError, Prompt, Reasoning
from arena_gateway.protocols.chat.request import ChatMessage, ChatTool, ToolCall, Wire
from arena_gateway.protocols.decoding import check_limits, missing
from arena_gateway.protocols.openai import rules as openai_rules

_MOST_TOOLS = 128
_LONGEST_CALLED_NAME = 64
_AUTHOR_NAME = re.compile(r"[^\s<|\\/>]+")
# Mistral's client leaves out a tool's type, and says `any` for `required`. OpenAI takes neither.
_MISTRAL_MODEL = re.compile(r"[a-z]tral\b", re.IGNORECASE)


class _Limits(Struct):
    temperature: Annotated[float, Meta(ge=0, le=2)] | None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None
    frequency_penalty: Annotated[float, Meta(ge=-2, le=2)] | None
    presence_penalty: Annotated[float, Meta(ge=-2, le=2)] | None
    max_tokens: Annotated[int, Meta(ge=1)] | None
    max_completion_tokens: Annotated[int, Meta(ge=1)] | None
    n: Annotated[int, Meta(ge=1, le=128)] | None
    stop: str | Annotated[list[str], Meta(max_length=4)] | None
    tool_choice: Literal["auto", "none", "required", "any"] | dict[str, Any] | None


def validate(prompt: Prompt) -> None:
    wire: Wire = prompt.wire
    check_limits(wire.request, _Limits)
    if wire.request.stream_options and not prompt.stream:
        raise ApiError("'stream_options' is only allowed when 'stream' is true.", param="stream_options")
    for param in ("tool_choice", "parallel_tool_calls"):
        if getattr(wire.request, param) is not None and not wire.tools:
            message = f"Invalid value for '{param}': it is only allowed when 'tools' are specified."
            raise ApiError(message, param=param)
    if not _MISTRAL_MODEL.search(prompt.model):
        _check_not_in_mistral_form(wire)
    if len(wire.tools) > _MOST_TOOLS:
        message = f"Invalid 'tools': {len(wire.tools)} is more than the {_MOST_TOOLS} allowed."
        raise ApiError(message, param="tools", code="array_above_max_length")
    for index, tool in enumerate(wire.tools):
        _check_tool(tool, f"tools[{index}].function")
    for index, function in enumerate(wire.functions):
        openai_rules.check_function(function.name, function.parameters, False, f"functions[{index}]")
    openai_rules.check_format(prompt.response_format, "response_format", None)
    if not wire.messages:
        raise _empty("messages")
    for index, written in enumerate(wire.messages):
        _check_message(written, index)
    _check_calls_have_results(wire.messages)


def check_reasoning(prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
    """DeepSeek's rule, since OpenAI shows no reasoning here. It asks for the field, whatever that holds."""
    wire: Wire = prompt.wire
    for message in wire.messages:
        if message.reasoning_content is None and any(call.id in given for call in message.tool_calls or ()):
            text = "The `reasoning_content` in the thinking mode must be passed back to the API."
            raise ApiError(text, code="invalid_request_error")


def _check_not_in_mistral_form(wire: Wire) -> None:
    if wire.request.tool_choice == "any":
        message = "Invalid value: 'any'. Supported values are: 'none', 'auto', and 'required'."
        raise ApiError(message, param="tool_choice", code="invalid_value")
    for index, tool in enumerate(wire.tools):
        if tool.type is None:
            raise missing(f"tools[{index}].type")


def _check_tool(tool: ChatTool, place: str) -> None:
    if definition := tool.function or tool.custom:
        openai_rules.check_function(definition.name, definition.parameters, bool(definition.strict), place)
    elif tool.type in (None, "function", "custom"):  # any other is one that a compatible provider runs itself
        raise missing(place)


def _check_message(message: ChatMessage, index: int) -> None:
    if message.tool_calls == []:
        raise _empty(f"messages[{index}].tool_calls")
    speaks_otherwise = message.tool_calls or message.function_call or message.refusal or message.audio
    if message.content is None and not speaks_otherwise and message.role != "function":
        param = f"messages.[{index}].content"
        raise ApiError("Invalid value for 'content': expected a string, got null.", param=param)
    if message.role == "tool" and message.tool_call_id is None:
        param = f"messages.[{index}].tool_call_id"
        raise ApiError("Missing parameter 'tool_call_id': a 'tool' message must have one.", param=param)
    if message.role == "function" and message.name is None:
        raise missing(f"messages[{index}].name")
    if isinstance(message.name, str) and message.role != "tool":  # a result has no such field to check
        openai_rules.check_pattern(message.name, _AUTHOR_NAME, f"messages[{index}].name")
    for number, call in enumerate(message.tool_calls or ()):
        _check_call(call, f"messages[{index}].tool_calls[{number}]")


def _check_call(call: ToolCall, place: str) -> None:
    if call.id is None:
        raise missing(f"{place}.id")
    if call.custom:
        return
    if call.function is None:
        raise missing(f"{place}.function")
    openai_rules.check_tool_name(call.function.name, f"{place}.function.name", _LONGEST_CALLED_NAME)
    openai_rules.check_arguments(call.function.arguments, f"{place}.function.arguments")


def _check_calls_have_results(messages: list[ChatMessage]) -> None:
    awaited: Counter[str | None] = Counter()  # where two calls have one id, each takes a result
    for index, message in enumerate(messages):
        if message.role == "tool":
            if message.tool_call_id not in awaited:
                text = "A message with role 'tool' must respond to a preceding message with 'tool_calls'."
                raise ApiError(text, param=f"messages.[{index}].role")
            if not awaited[message.tool_call_id]:
                text = f"Invalid parameter: Duplicate value for 'tool_call_id' of '{message.tool_call_id}'."
                raise ApiError(text, param=f"messages.[{index}].tool_call_id")
            awaited[message.tool_call_id] -= 1
        elif awaited or message.tool_calls:
            if any(awaited.values()):
                raise _unanswered(list(awaited.elements()), f"messages.[{index}].role")
            awaited = Counter(call.id for call in message.tool_calls or ())
    if any(awaited.values()):
        raise _unanswered(list(awaited.elements()), "messages")


def _unanswered(call_ids: list[str | None], param: str) -> ApiError:
    text = "A message with 'tool_calls' must be followed by a tool message for each 'tool_call_id'."
    return ApiError(f"{text} These have none: {', '.join(map(str, call_ids))}", param=param)


def _empty(param: str) -> ApiError:
    return ApiError(f"Invalid '{param}': the array is empty.", param=param, code="empty_array")
