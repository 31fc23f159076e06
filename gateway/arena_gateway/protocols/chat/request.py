"""Reads a Chat request, as leniently as any compatible provider does."""

from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from arena_gateway.conversation import Call, Message, Prompt, Role, Tool
from arena_gateway.protocols.decoding import decode, decode_request, settings_of
from arena_gateway.protocols.reading import json_text

NAME = "chat"
_MEDIA = ("image_url", "input_audio", "file")

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}


class Function(Struct):
    name: str
    arguments: str | dict[str, Any] | None = None


class CustomCall(Struct):
    name: str
    input: str = ""


class ToolCall(Struct):
    id: str | None = None
    function: Function | None = None
    custom: CustomCall | None = None


class Part(Struct):
    type: str
    text: str | None = None


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None
    name: Any = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None
    function_call: Function | None = None
    refusal: str | None = None
    reasoning_content: Any = None
    audio: dict[str, Any] | None = None


class Definition(Struct):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class ChatTool(Struct):
    type: str | None = None
    function: Definition | None = None
    custom: Definition | None = None


class _Format(Struct):
    type: str
    json_schema: dict[str, Any] | None = None


class _StreamOptions(Struct):
    include_usage: bool | None = None


class _Sampling(Struct, kw_only=True):
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    n: int | None = None
    seed: int | None = None
    stop: str | list[str] | None = None
    logit_bias: dict[str, float] | None = None
    reasoning_effort: str | None = None
    verbosity: str | None = None


class Request(_Sampling, kw_only=True):
    model: str
    messages: Raw
    tools: Raw = Raw()
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    functions: Raw = Raw()  # these two are the older form of `tools` and `tool_choice`
    function_call: str | dict[str, Any] | None = None
    response_format: _Format | None = None
    temperature: float | None = None
    stream: bool | None = None
    stream_options: _StreamOptions | None = None


class Wire(Struct):
    request: Request
    messages: list[ChatMessage]
    tools: list[ChatTool]
    functions: list[Definition]


_request = msgspec.json.Decoder(Request)
_messages = msgspec.json.Decoder(list[ChatMessage])
_tools: msgspec.json.Decoder[list[ChatTool] | None] = msgspec.json.Decoder(list[ChatTool] | None)
_functions: msgspec.json.Decoder[list[Definition] | None] = msgspec.json.Decoder(list[Definition] | None)


def parse(body: bytes) -> Prompt:
    request = decode_request(_request, body)
    messages = decode(_messages, request.messages, "messages")
    tools = decode(_tools, request.tools or b"null", "tools") or []
    functions = decode(_functions, request.functions or b"null", "functions") or []
    definitions = [*filter(None, (tool.function or tool.custom for tool in tools)), *functions]
    return Prompt(
        protocol=NAME,
        model=request.model,
        messages=[_message(message) for message in messages],
        tools=[_tool(definition) for definition in definitions],
        tool_choice=_tool_choice(request.tool_choice or request.function_call),
        single_call=bool(functions and not tools),
        response_format=request.response_format.json_schema if request.response_format else None,
        temperature=request.temperature,
        stop=[request.stop] if isinstance(request.stop, str) else request.stop or [],
        sampling=settings_of(request, _Sampling),
        stream=bool(request.stream),
        messages_bytes=len(request.messages),
        tools_bytes=len(request.tools) + len(request.functions),
        wire=Wire(request, messages, tools, functions),
    )


def _message(message: ChatMessage) -> Message:
    content = message.content
    has_media = isinstance(content, list) and any(part.type in _MEDIA for part in content)
    # A tool's message takes only text. Older models refuse an image there, and newer ones do not see it.
    has_media &= message.role != "tool"
    if isinstance(content, list):
        content = "\n".join(part.text for part in content if part.text is not None)
    calls = [_call(call) for call in message.tool_calls or ()]
    if message.function_call and not calls:  # neither it nor its result has an id
        calls = [_call(ToolCall(function=message.function_call))]
    call_id = message.tool_call_id if message.role == "tool" else None
    return Message(_ROLES[message.role], content or "", calls, call_id, has_media=has_media)


def _call(call: ToolCall) -> Call:
    if call.function:
        return Call(call.function.name, json_text(call.function.arguments), call.id)
    return Call(call.custom.name, call.custom.input, call.id) if call.custom else Call("", "", call.id)


def _tool(definition: Definition) -> Tool:
    description, parameters = definition.description or "", definition.parameters or {}
    return Tool(definition.name, description, parameters, bool(definition.strict))


def _tool_choice(choice: str | dict[str, Any] | None) -> str | None:
    match choice:
        case {"function": {"name": str(name)}} | {"custom": {"name": str(name)}} | {"name": str(name)}:
            return name
        case {"allowed_tools": {"mode": "required"}} | "any":
            return "required"
        case dict():
            return "auto"
        case _:
            return choice
