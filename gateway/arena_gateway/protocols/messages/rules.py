"""The Messages requests that Anthropic rejects."""

import re
from itertools import groupby
from typing import Annotated

from msgspec import Meta, Struct

from arena_gateway.conversation import ApiError, Message, Prompt, Reasoning
from arena_gateway.protocols import ids
from arena_gateway.protocols.decoding import check_limits, missing
from arena_gateway.protocols.messages.request import Block, Definition, Entry, Wire
from arena_gateway.protocols.schemas import has_type, subschemas

_TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,128}")
_CALL_ID = re.compile(r"[a-zA-Z0-9_-]+")
_NUMERIC_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_MOST_CACHE_MARKS = 4


class _Limits(Struct):
    max_tokens: Annotated[int, Meta(ge=0)]
    temperature: Annotated[float, Meta(ge=0, le=1)] | None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None


def validate(prompt: Prompt) -> None:
    wire: Wire = prompt.wire
    if wire.request.max_tokens is None:
        raise missing("max_tokens")
    check_limits(wire.request, _Limits)
    if (wire.request.thinking or {}).get("type") == "enabled":
        _check_thinking(prompt)
    for index, tool in enumerate(wire.tools):
        if tool.is_custom:
            _check_tool(tool, f"tools.{index}.custom")
    if len({tool.name for tool in prompt.tools}) < len(prompt.tools):
        raise ApiError("Tool names must be unique.", param="tools")
    if not wire.entries:
        raise ApiError("at least one message is required", param="messages")
    for index, entry in enumerate(wire.entries):
        _check_entry(entry, f"messages.{index}", is_last=index == len(wire.entries) - 1)
    _check_calls_have_results(wire.entries, prompt.messages[prompt.preamble :][: prompt.inherited])
    _check_cache_marks(wire)


def check_reasoning(prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
    """Thinking may be left out of the turns before the user's last question, but never changed."""
    wire: Wire = prompt.wire
    dropped: ApiError | None = None
    for role, run in groupby(enumerate(wire.entries), lambda pair: pair[1].role):
        blocks = {
            f"messages.{index}.content.{number}": block
            for index, entry in run
            for number, block in enumerate(entry.blocks)
        }
        if role == "user" and all(block.type != "tool_result" for block in blocks.values()):
            dropped = None
        uses = (block.id for block in blocks.values() if block.type == "tool_use")
        if reasoning := next((given[call_id] for call_id in uses if call_id in given), None):
            place, first = next(iter(blocks.items()))
            if first.type != "thinking":
                problem = f"Expected `thinking` or `redacted_thinking`, but found `{first.type}`."
                rule = "A final `assistant` message must start with a thinking block."
                dropped = ApiError(f"{problem} {rule}", param=f"{place}.type")
            elif (first.thinking, first.signature) != (reasoning.text, ids.seal(reasoning.text)):
                raise ApiError("Invalid `signature` in `thinking` block", param=place)
    if dropped:
        raise dropped


def _check_thinking(prompt: Prompt) -> None:
    if prompt.temperature not in (None, 1):
        raise ApiError("`temperature` may only be set to 1 when thinking is enabled.")
    if prompt.tool_choice not in (None, "auto", "none"):
        raise ApiError("Thinking may not be enabled when `tool_choice` forces tool use.")


def _check_tool(tool: Definition, place: str) -> None:
    if not _TOOL_NAME.fullmatch(tool.name or ""):
        raise ApiError(f"String should match pattern '^{_TOOL_NAME.pattern}$'", param=f"{place}.name")
    if tool.input_schema is None:
        raise missing(f"{place}.input_schema")
    for schema in subschemas(tool.input_schema) if tool.strict else ():
        if has_type(schema, "object") and schema.get("additionalProperties") is not False:
            raise ApiError("For 'object' type, 'additionalProperties' must be set to false", param=place)
        if bounds := [keyword for keyword in _NUMERIC_BOUNDS if keyword in schema]:
            raise ApiError(f"In a strict schema, these are not supported: {', '.join(bounds)}", param=place)


def _check_entry(entry: Entry, place: str, is_last: bool) -> None:
    if entry.content is None and not (entry.role == "system" and entry.output_config):
        raise missing(f"{place}.content")
    if not entry.content and (entry.role == "user" or (entry.role == "assistant" and not is_last)):
        raise ApiError(
            "all messages must have non-empty content, except a final assistant message", param=place
        )
    for number, block in enumerate(entry.blocks):
        _check_block(block, f"{place}.content.{number}")
    # Beside other content a blank text is let through, as the provider's own replies hold some.
    if entry.blocks and all(block.type == "text" and (block.text or "").isspace() for block in entry.blocks):
        raise ApiError("text content blocks must contain non-whitespace text", param="messages")


def _check_block(block: Block, place: str) -> None:
    if block.type == "text" and not block.text:
        raise ApiError("text content blocks must be non-empty", param=f"{place}.text")
    if block.type == "tool_result" and block.is_error and not block.content:
        raise ApiError("content cannot be empty if `is_error` is true", param=f"{place}.tool_result")
    if block.type == "tool_use":
        if not _CALL_ID.fullmatch(block.id or ""):
            raise ApiError(
                f"String should match pattern '^{_CALL_ID.pattern}$'", param=f"{place}.tool_use.id"
            )
        if not block.name:
            raise missing(f"{place}.tool_use.name")
        if not isinstance(block.input, dict):
            raise ApiError("Input should be a valid dictionary", param=f"{place}.tool_use.input")


def _check_calls_have_results(entries: list[Entry], inherited: list[Message]) -> None:
    """Messages of one role in a row count as one, which is how the provider reads them."""
    # The index of each open call's message, and whether each call's last result said that more will come.
    awaited = {call.id: 0 for message in inherited[-1:] for call in message.calls}
    running = {message.call_id: message.running for message in inherited if message.role == "tool"}
    spoken = ((index, entry) for index, entry in enumerate(entries) if entry.role != "system")
    for role, run in groupby(spoken, lambda pair: pair[1].role):
        blocks = [(index, number, block) for index, entry in run for number, block in enumerate(entry.blocks)]
        for index, number, block in blocks:
            place = f"messages.{index}.content.{number}"
            if block.type == "tool_result":
                is_due = awaited.pop(block.tool_use_id, None) is not None or running.get(block.tool_use_id)
                running[block.tool_use_id] = block.status == "running"
                if role != "user" or not is_due:
                    problem = f"unexpected `tool_use_id` found in `tool_result` blocks: {block.tool_use_id}."
                    rule = "Each `tool_use` block of the previous message takes one result."
                    raise ApiError(f"{problem} {rule}", param=place)
            elif role == "user":
                if block.type == "text":  # results come before any text
                    _check_none_awaited(awaited)
            elif block.type == "tool_use":
                if block.id in awaited:  # a later turn may use an id again
                    raise ApiError("`tool_use` ids must be unique", param=place)
                awaited[block.id] = index
        if role == "user":
            _check_none_awaited(awaited)
    _check_none_awaited(awaited)


def _check_none_awaited(awaited: dict[str | None, int]) -> None:
    if awaited:
        listed = ", ".join(map(str, awaited))
        message = f"`tool_use` ids were found without `tool_result` blocks immediately after: {listed}."
        raise ApiError(message, param=f"messages.{min(awaited.values())}")


def _check_cache_marks(wire: Wire) -> None:
    blocks = [*wire.system, *(block for entry in wire.entries for block in entry.blocks)]
    marks = sum(bool(block.cache_control) for block in blocks)
    marks += sum(bool(tool.cache_control) for tool in wire.tools)
    if marks > _MOST_CACHE_MARKS:
        raise ApiError(
            f"A maximum of {_MOST_CACHE_MARKS} blocks with cache_control may be provided. Found {marks}."
        )
