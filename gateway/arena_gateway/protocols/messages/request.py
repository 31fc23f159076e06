"""Reads a Messages request, as leniently as any compatible provider does."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from arena_gateway.conversation import Call, Message, Prompt, Tool, join_assistant_turns
from arena_gateway.protocols.decoding import decode, decode_request, settings_of
from arena_gateway.protocols.reading import holds_media, json_text, result_text

NAME = "messages"


class Block(Struct):
    """Any kind of content block. Only texts, thinking, calls and results are read."""

    type: str
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: Any = None
    status: Any = None
    thinking: Any = None
    signature: Any = None
    cache_control: dict[str, Any] | None = None


class Entry(Struct):
    role: Literal["user", "assistant", "system"]
    content: str | list[Block] | None = None
    output_config: dict[str, Any] | None = None  # a system message may hold nothing else

    @property
    def blocks(self) -> list[Block]:
        return _blocks(self.content or "")


class Definition(Struct):
    type: str | None = None  # set for the provider's own tools
    name: str | None = None
    description: str | None = None
    input_schema: dict[str, Any] | None = None
    strict: bool | None = None
    defer_loading: bool | None = None
    cache_control: dict[str, Any] | None = None

    @property
    def is_custom(self) -> bool:
        return self.type in (None, "custom")


class _Choice(Struct):
    type: Literal["auto", "any", "tool", "none"]
    name: str | None = None


class _Output(Struct):
    effort: str | int | None = None
    format: dict[str, Any] | None = None


class _Thread(Struct):
    type: str
    previous_message_id: str | None = None


class _Sampling(Struct, kw_only=True):
    top_p: float | None = None
    top_k: int | None = None
    stop_sequences: list[str] | None = None
    thinking: dict[str, Any] | None = None


class Request(_Sampling, kw_only=True):
    model: str
    messages: Raw
    max_tokens: int | None = None
    system: Raw = Raw()
    tools: Raw = Raw()
    tool_choice: _Choice | None = None
    output_config: _Output | None = None
    output_format: dict[str, Any] | None = None  # the older place of `output_config.format`
    temperature: float | None = None
    stream: bool | None = None
    thread: _Thread | None = None


class Wire(Struct):
    request: Request
    system: list[Block]
    entries: list[Entry]
    tools: list[Definition]


_request = msgspec.json.Decoder(Request)
_entries = msgspec.json.Decoder(list[Entry])
_system: msgspec.json.Decoder[str | list[Block] | None] = msgspec.json.Decoder(str | list[Block] | None)
_tools: msgspec.json.Decoder[list[Definition] | None] = msgspec.json.Decoder(list[Definition] | None)


def parse(body: bytes) -> Prompt:
    request = decode_request(_request, body)
    entries = decode(_entries, request.messages, "messages")
    system = _blocks(decode(_system, request.system or b"null", "system") or "")
    tools = decode(_tools, request.tools or b"null", "tools") or []
    preamble = [Message("system", _text(system))] if system else []
    output = request.output_config or _Output()
    output_format = output.format or request.output_format
    return Prompt(
        protocol=NAME,
        model=request.model,
        messages=join_assistant_turns([*preamble, *(each for entry in entries for each in _messages(entry))]),
        preamble=len(preamble),
        tools=[_tool(tool) for tool in tools if tool.name],
        tool_choice=_tool_choice(request.tool_choice),
        response_format={"schema": output_format.get("schema"), "strict": True} if output_format else None,
        temperature=request.temperature,
        stop=request.stop_sequences or [],
        sampling=settings_of(request, _Sampling) | ({"effort": output.effort} if output.effort else {}),
        stream=bool(request.stream),
        store=request.thread is not None,
        previous_reply=request.thread.previous_message_id if request.thread else None,
        thread=request.thread is not None,
        messages_bytes=len(request.messages) + len(request.system),
        tools_bytes=len(request.tools),
        wire=Wire(request, system, entries, tools),
    )


def _blocks(content: str | list[Block]) -> list[Block]:
    if isinstance(content, str):
        return [Block("text", content)] if content else []
    return content


def _text(blocks: list[Block]) -> str:
    return "\n".join(block.text for block in blocks if block.text is not None)


def _messages(entry: Entry) -> Iterator[Message]:
    if entry.content is None:
        return
    blocks = entry.blocks
    results = [block for block in blocks if block.type == "tool_result"]
    for result in results:
        running, has_media = result.status == "running", holds_media(result.content)
        yield Message(
            "tool",
            result_text(result.content),
            call_id=result.tool_use_id,
            running=running,
            has_media=has_media,
        )
    if not results or len(results) < len(blocks):
        uses = (block for block in blocks if block.type == "tool_use")
        calls = [Call(use.name or "", json_text(use.input), use.id) for use in uses]
        has_media = any(block.type in ("image", "document") for block in blocks)
        yield Message(entry.role, _text(blocks), calls, has_media=has_media)


def _tool(tool: Definition) -> Tool:
    description, schema = tool.description or "", tool.input_schema or {}
    return Tool(tool.name or "", description, schema, bool(tool.strict), bool(tool.defer_loading))


def _tool_choice(choice: _Choice | None) -> str | None:
    if choice is None:
        return None
    return {"any": "required", "tool": choice.name}.get(choice.type, choice.type)
