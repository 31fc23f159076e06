"""Reads a Responses request, as leniently as any compatible provider does."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct, field

from arena_gateway.conversation import Call, Message, Prompt, Role, Tool, join_assistant_turns
from arena_gateway.protocols.decoding import decode, decode_request, settings_of
from arena_gateway.protocols.reading import holds_media, json_text, result_text

NAME = "responses"
_MEDIA = ("input_image", "input_audio", "input_file")

CALLS = ("function_call", "custom_tool_call")
RESULTS = ("function_call_output", "custom_tool_call_output")
_TOOL_LOADERS = ("additional_tools", "tool_search_output")
_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
}


class Part(Struct):
    type: str | None = None
    text: str | None = None
    refusal: str | None = None


class Item(Struct):
    """Any of the protocol's several dozen kinds of item. Only messages, calls and results are read."""

    type: str | None = None
    id: str | None = None
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[Part] | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    input: Any = None
    output: Any = None
    is_async: bool | None = field(name="async", default=None)
    encrypted_content: Any = None
    tools: Raw = Raw()  # its shape depends on the kind of item

    @property
    def kind(self) -> str:
        return self.type or ("item_reference" if self.id and not self.role else "message")


class Definition(Struct):
    type: str
    name: str | None = None
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None
    defer_loading: bool | None = None
    is_async: bool | None = field(name="async", default=None)
    tools: "list[Definition] | None" = None  # a namespace's


class Offer(Struct):
    """A tool that the client runs. The provider runs the others, such as web search."""

    definition: Definition
    namespace: str | None  # as a call to it says
    deferred: bool


class _Text(Struct, omit_defaults=True):
    format: dict[str, Any] | None = None
    verbosity: str | None = None


class _Sampling(Struct, kw_only=True):
    top_p: float | None = None
    max_output_tokens: int | None = None
    reasoning: dict[str, Any] | None = None


class Request(_Sampling, kw_only=True):
    model: str = ""  # a stored prompt may name it
    input: Raw = Raw()
    instructions: Raw = Raw()
    tools: Raw = Raw()
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    text: _Text | None = None
    temperature: float | None = None
    stream: bool | None = None
    store: bool | None = None
    previous_response_id: str | None = None
    conversation: str | dict[str, Any] | None = None
    prompt: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None


class Wire(Struct):
    request: Request
    items: list[Item]
    tools: list[Definition]
    offers: list[Offer]


_request = msgspec.json.Decoder(Request)
_input: msgspec.json.Decoder[str | list[Item] | None] = msgspec.json.Decoder(str | list[Item] | None)
_instructions: msgspec.json.Decoder[str | None] = msgspec.json.Decoder(str | None)
_tools: msgspec.json.Decoder[list[Definition] | None] = msgspec.json.Decoder(list[Definition] | None)


def parse(body: bytes) -> Prompt:
    request = decode_request(_request, body)
    given = decode(_input, request.input or b"null", "input")
    items = [Item(role="user", content=given)] if isinstance(given, str) else given or []
    tools = decode(_tools, request.tools or b"null", "tools") or []
    instructions = decode(_instructions, request.instructions or b"null", "instructions")
    preamble = [Message("system", instructions)] if instructions else []
    text, store = request.text or _Text(), request.store is not False
    offers = _offers(tools, items)
    return Prompt(
        protocol=NAME,
        model=request.model,
        messages=join_assistant_turns([*preamble, *filter(None, (_message(item, store) for item in items))]),
        preamble=len(preamble),
        tools=[_tool(offer) for offer in offers],
        tool_choice=_tool_choice(request.tool_choice),
        response_format=_response_format(text.format or {}),
        temperature=request.temperature,
        sampling=settings_of(request, _Sampling) | ({"verbosity": text.verbosity} if text.verbosity else {}),
        stream=bool(request.stream),
        store=store,
        previous_reply=request.previous_response_id or None,
        messages_bytes=len(request.input) + len(request.instructions),
        tools_bytes=len(request.tools),
        wire=Wire(request, items, tools, offers),
    )


def _message(item: Item, store: bool) -> Message | None:
    kind = item.kind
    if kind == "message":
        content = item.content or ""
        has_media = isinstance(content, list) and any(part.type in _MEDIA for part in content)
        if isinstance(content, list):
            content = "\n".join(text for part in content if (text := part.text or part.refusal))
        return Message(_ROLES[item.role or "user"], content, has_media=has_media)
    if kind in CALLS:
        arguments = json_text(item.arguments if kind == "function_call" else item.input)
        return Message("assistant", calls=[Call(item.name or "", arguments, item.call_id)])
    if kind in RESULTS:
        return Message(
            "tool", result_text(item.output), call_id=item.call_id, has_media=holds_media(item.output)
        )
    # Reasoning that comes back without its content has to be looked up, which fails unless it was stored.
    is_bare = is_openai_reasoning(item) and not (store or item.encrypted_content or item.content)
    return Message("assistant", reference=item.id) if kind == "item_reference" or is_bare else None


def is_openai_reasoning(item: Item) -> bool:
    """Whether the item is reasoning with an id of OpenAI's. Other providers look nothing up by theirs."""
    return item.type == "reasoning" and (item.id or "").startswith("rs_")


def _offers(tools: list[Definition], items: list[Item]) -> list[Offer]:
    """The request's tools, and those that its items load."""
    loaded: dict[tuple[str | None, str | None], Offer] = {}
    for index, item in enumerate(items):
        if item.type in _TOOL_LOADERS:
            listed = decode(_tools, item.tools or b"null", f"input[{index}].tools")
            loaded |= {
                (each.namespace, each.definition.name): each for each in _members(listed or [], loaded=True)
            }
    declared = _members(tools, loaded=False)
    return [
        *(each for each in declared if (each.namespace, each.definition.name) not in loaded),
        *loaded.values(),
    ]


def _members(tools: list[Definition], loaded: bool) -> Iterator[Offer]:
    for group in tools:
        for tool in group.tools or [group]:
            if tool.name and tool.type in ("function", "custom"):
                # A tool that is loaded late, and is in no namespace, gets one of its own name.
                namespace = group.name if group.tools or loaded or tool.defer_loading else None
                yield Offer(tool, namespace, deferred=bool(tool.defer_loading) and not loaded)


def _tool(offer: Offer) -> Tool:
    tool = offer.definition
    return Tool(
        tool.name or "", tool.description or "", tool.parameters or {}, bool(tool.strict), offer.deferred
    )


def _tool_choice(choice: str | dict[str, Any] | None) -> str | None:
    match choice:
        case {"name": str(name)} | {"type": "allowed_tools", "mode": str(name)}:
            return name
        case dict():
            return "required"
        case _:
            return choice


def _response_format(text_format: dict[str, Any]) -> dict[str, Any] | None:
    if text_format.get("type") != "json_schema":
        return None
    return {key: value for key, value in text_format.items() if key != "type"}
