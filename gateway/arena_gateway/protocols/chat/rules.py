"""The Chat requests that OpenAI rejects."""

from collections import Counter
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena_gateway.conversation import ErrorName, Message, Prompt, Reasoning, Refusal
from arena_gateway.protocols import openai_rules
from arena_gateway.protocols.chat.request import ChatMessage, ChatTool, ToolCall, Wire
from arena_gateway.protocols.decoding import check_limits, missing

_MOST_TOOLS = 128


class _Limits(Struct):
    temperature: Annotated[float, Meta(ge=0, le=2)] | None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None
    frequency_penalty: Annotated[float, Meta(ge=-2, le=2)] | None
    presence_penalty: Annotated[float, Meta(ge=-2, le=2)] | None
    max_tokens: Annotated[int, Meta(ge=1)] | None
    max_completion_tokens: Annotated[int, Meta(ge=1)] | None
    n: Annotated[int, Meta(ge=1, le=128)] | None
    stop: str | Annotated[list[str], Meta(max_length=4)] | None
    tool_choice: Literal["auto", "none", "required"] | dict[str, Any] | None


def validate(prompt: Prompt) -> None:
    wire: Wire = prompt.wire
    check_limits(wire.request, _Limits)
    if wire.request.stream_options and not prompt.stream:
        raise Refusal("'stream_options' is only allowed when 'stream' is true.", param="stream_options")
    if prompt.tool_choice and not wire.tools:
        message = "Invalid value for 'tool_choice': it is only allowed when 'tools' are specified."
        raise Refusal(message, param="tool_choice")
    if len(wire.tools) > _MOST_TOOLS:
        message = f"Invalid 'tools': {len(wire.tools)} is more than the {_MOST_TOOLS} allowed."
        raise Refusal(message, param="tools", code="array_above_max_length")
    for index, tool in enumerate(wire.tools):
        _check_tool(tool, f"tools[{index}].function")
    if prompt.response_format and prompt.response_format.get("strict"):
        schema = prompt.response_format.get("schema")
        openai_rules.check_strict_schema(schema, "response_format", "response_format", None)
    if not wire.messages:
        raise _empty("messages")
    for index, written in enumerate(wire.messages):
        _check_message(written, index)
    _check_calls_have_results(prompt.messages)


def check_reasoning(prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
    """DeepSeek's rule, since OpenAI shows no reasoning here. It asks for the field, whatever that holds."""
    wire: Wire = prompt.wire
    for message in wire.messages:
        if message.reasoning_content is None and any(call.id in given for call in message.tool_calls or ()):
            text = "The `reasoning_content` in the thinking mode must be passed back to the API."
            raise Refusal(text, code="invalid_request_error")


def named_error(name: ErrorName, stream: bool) -> Refusal:
    if name != "overflow":
        return openai_rules.shared_error(name)
    message = (
        "This model's maximum context length is 128000 tokens. However, your messages resulted in "
        "128412 tokens. Please reduce the length of the messages."
    )
    return Refusal(message, param="messages", code="context_length_exceeded")


def _check_tool(tool: ChatTool, place: str) -> None:
    definition = tool.function or tool.custom
    if definition is None:
        raise missing(place)
    if tool.type is None:
        raise missing(place.replace(".function", ".type"))
    openai_rules.check_tool_name(definition.name, f"{place}.name")
    if definition.strict:
        subject, code = f"function '{definition.name}'", "invalid_function_parameters"
        openai_rules.check_strict_schema(definition.parameters, subject, f"{place}.parameters", code)


def _check_message(message: ChatMessage, index: int) -> None:
    if message.tool_calls == []:
        raise _empty(f"messages[{index}].tool_calls")
    speaks_otherwise = message.tool_calls or message.function_call or message.refusal or message.audio
    if message.content is None and not speaks_otherwise and message.role != "function":
        param = f"messages.[{index}].content"
        raise Refusal("Invalid value for 'content': expected a string, got null.", param=param)
    if message.role == "tool" and message.tool_call_id is None:
        param = f"messages.[{index}].tool_call_id"
        raise Refusal("Missing parameter 'tool_call_id': a 'tool' message must have one.", param=param)
    for number, call in enumerate(message.tool_calls or ()):
        _check_call(call, f"messages[{index}].tool_calls[{number}]")


def _check_call(call: ToolCall, place: str) -> None:
    if call.id is None:
        raise missing(f"{place}.id")
    if call.custom:
        return
    if call.function is None:
        raise missing(f"{place}.function")
    openai_rules.check_tool_name(call.function.name, f"{place}.function.name")
    openai_rules.check_arguments(call.function.arguments, f"{place}.function.arguments")


def _check_calls_have_results(messages: list[Message]) -> None:
    awaited: Counter[str | None] = Counter()  # where two calls have one id, each takes a result
    for index, message in enumerate(messages):
        if message.role == "tool":
            if message.call_id not in awaited:
                text = "A message with role 'tool' must respond to a preceding message with 'tool_calls'."
                raise Refusal(text, param=f"messages.[{index}].role")
            if not awaited[message.call_id]:
                text = f"Invalid parameter: Duplicate value for 'tool_call_id' of '{message.call_id}'."
                raise Refusal(text, param=f"messages.[{index}].tool_call_id")
            awaited[message.call_id] -= 1
        elif awaited or message.calls:
            if any(awaited.values()):
                raise _unanswered(list(awaited.elements()), f"messages.[{index}].role")
            awaited = Counter(call.id for call in message.calls)
    if any(awaited.values()):
        raise _unanswered(list(awaited.elements()), "messages")


def _unanswered(call_ids: list[str | None], param: str) -> Refusal:
    text = "A message with 'tool_calls' must be followed by a tool message for each 'tool_call_id'."
    return Refusal(f"{text} These have none: {', '.join(map(str, call_ids))}", param=param)


def _empty(param: str) -> Refusal:
    return Refusal(f"Invalid '{param}': the array is empty.", param=param, code="empty_array")
