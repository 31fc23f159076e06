"""OpenAI Chat Completions."""

import secrets
import time
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from arena_gateway.conversation import Call, Message, Prompt, Refusal, Reply, Role, Tool, Usage
from arena_gateway.protocols import openai_rules
from arena_gateway.protocols.decoding import decode

NAME = "chat"
PATH = "/chat/completions"

render_error = openai_rules.render_error
provider_error = openai_rules.provider_error

_MOST_TOOLS = 128
_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "user",
}


class _Function(Struct):
    name: str
    arguments: str


class _ToolCall(Struct):
    id: str
    function: _Function


class _Part(Struct):
    type: str
    text: str | None = None


class _Message(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None
    tool_calls: Annotated[list[_ToolCall], Meta(min_length=1)] | None = None
    tool_call_id: str | None = None
    function_call: _Function | None = None
    refusal: str | None = None
    audio: dict[str, Any] | None = None


class _Definition(Struct):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class _Tool(Struct):
    type: str
    function: _Definition | None = None
    custom: _Definition | None = None


class _Format(Struct):
    type: str
    json_schema: dict[str, Any] | None = None


class _Sampling(Struct, kw_only=True):
    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    frequency_penalty: Annotated[float, Meta(ge=-2, le=2)] | None = None
    presence_penalty: Annotated[float, Meta(ge=-2, le=2)] | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    max_completion_tokens: Annotated[int, Meta(ge=1)] | None = None
    n: Annotated[int, Meta(ge=1, le=128)] | None = None
    seed: int | None = None
    stop: str | Annotated[list[str], Meta(max_length=4)] | None = None
    logit_bias: dict[str, float] | None = None
    reasoning_effort: str | None = None
    verbosity: str | None = None


class _Request(_Sampling, kw_only=True):
    model: str
    messages: Raw
    tools: Raw = Raw()
    tool_choice: Literal["auto", "none", "required"] | dict[str, Any] | None = None
    response_format: _Format | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    stream: bool | None = None


_request = msgspec.json.Decoder(_Request)
_messages: msgspec.json.Decoder[list[_Message]] = msgspec.json.Decoder(
    Annotated[list[_Message], Meta(min_length=1)]
)
_tools: msgspec.json.Decoder[list[_Tool] | None] = msgspec.json.Decoder(
    Annotated[list[_Tool], Meta(max_length=_MOST_TOOLS)] | None
)


def parse(body: bytes) -> Prompt:
    request = decode(_request, body)
    messages = decode(_messages, request.messages, "messages")
    tools = decode(_tools, request.tools, "tools") if len(request.tools) else None
    sampling = {name: getattr(request, name) for name in _Sampling.__struct_fields__}
    return Prompt(
        model=request.model,
        messages=[_message(message, index) for index, message in enumerate(messages)],
        tools=[_tool(tool, index) for index, tool in enumerate(tools or [])],
        tool_choice=_tool_choice(request.tool_choice),
        response_format=request.response_format.json_schema if request.response_format else None,
        temperature=request.temperature,
        stop=[request.stop] if isinstance(request.stop, str) else request.stop or [],
        sampling={name: value for name, value in sampling.items() if value is not None},
        stream=bool(request.stream),
        messages_bytes=len(request.messages),
        tools_bytes=len(request.tools),
    )


def _message(message: _Message, index: int) -> Message:
    content = message.content
    if content is None and not (
        message.tool_calls or message.function_call or message.refusal or message.audio
    ):
        param = f"messages.[{index}].content"
        raise Refusal("Invalid value for 'content': expected a string, got null.", param=param)
    if message.role == "tool" and message.tool_call_id is None:
        param = f"messages.[{index}].tool_call_id"
        raise Refusal("Missing parameter 'tool_call_id': a 'tool' message must have one.", param=param)
    if isinstance(content, list):
        content = "\n".join(part.text for part in content if part.text is not None)
    calls = [Call(call.function.name, call.function.arguments, call.id) for call in message.tool_calls or ()]
    call_id = message.tool_call_id if message.role == "tool" else None
    return Message(_ROLES[message.role], content or "", calls, call_id)


def _tool(tool: _Tool, index: int) -> Tool:
    definition = tool.function or tool.custom
    if definition is None:
        param = f"tools[{index}].function"
        message = f"Missing required parameter: '{param}'."
        raise Refusal(message, param=param, code="missing_required_parameter")
    description, parameters = definition.description or "", definition.parameters or {}
    return Tool(definition.name, description, parameters, bool(definition.strict))


def _tool_choice(choice: str | dict[str, Any] | None) -> str | None:
    match choice:
        case {"function": {"name": str(name)}}:
            return name
        case dict():
            return "auto"
        case _:
            return choice


def validate(prompt: Prompt) -> None:
    if prompt.stream:
        raise Refusal("This gateway does not stream.", param="stream", code="unsupported_value")
    for index, tool in enumerate(prompt.tools):
        openai_rules.check_tool_name(tool.name, f"tools[{index}].function.name")
        if tool.strict:
            param, code = f"tools[{index}].function.parameters", "invalid_function_parameters"
            openai_rules.check_strict_schema(tool.parameters, f"function '{tool.name}'", param, code)
    if prompt.tool_choice and not prompt.tools:
        message = "Invalid value for 'tool_choice': it is only allowed when 'tools' are specified."
        raise Refusal(message, param="tool_choice")
    if prompt.response_format and prompt.response_format.get("strict"):
        schema = prompt.response_format.get("schema")
        openai_rules.check_strict_schema(schema, "response_format", "response_format", None)
    _check_calls_have_results(prompt.messages)


def _check_calls_have_results(messages: list[Message]) -> None:
    asked: list[str | None] = []
    awaited: list[str | None] = []
    for index, message in enumerate(messages):
        if message.role == "tool":
            if message.call_id not in asked:
                text = "A message with role 'tool' must respond to a preceding message with 'tool_calls'."
                raise Refusal(text, param=f"messages.[{index}].role")
            awaited = [call_id for call_id in awaited if call_id != message.call_id]
            continue
        if awaited:
            raise _unanswered(awaited, f"messages.[{index}].role")
        for number, call in enumerate(message.calls):
            openai_rules.check_tool_name(call.name, f"messages[{index}].tool_calls[{number}].function.name")
        asked = awaited = [call.id for call in message.calls]
    if awaited:
        raise _unanswered(awaited, "messages")


def _unanswered(call_ids: list[str | None], param: str) -> Refusal:
    text = "A message with 'tool_calls' must be followed by a tool message for each 'tool_call_id'."
    return Refusal(f"{text} These have none: {', '.join(map(str, call_ids))}", param=param)


def render(reply: Reply, prompt: Prompt, usage: Usage) -> bytes:
    message: dict[str, Any] = {"role": "assistant", "content": reply.text, "refusal": None, "annotations": []}
    if reply.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in reply.calls
        ]
    finish_reason = "tool_calls" if reply.calls else "stop"
    return msgspec.json.encode(
        {
            "id": f"chatcmpl-{secrets.token_hex(14)}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": prompt.model,
            "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": finish_reason}],
            "usage": {
                "prompt_tokens": usage.prompt,
                "completion_tokens": usage.completion,
                "total_tokens": usage.prompt + usage.completion,
                "prompt_tokens_details": {"cached_tokens": 0},
                "completion_tokens_details": {"reasoning_tokens": 0},
            },
        }
    )
