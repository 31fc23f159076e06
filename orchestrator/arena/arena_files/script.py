"""The `script` of an item: what the model, or its provider, does at each request."""

import json
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from arena.arena_files.base import JsonObject, OneOf, Part, Text, as_list
from arena.arena_files.tools import Tool
from arena_gateway import conversation, spec
from arena_gateway.dialects import compact_json


class Call(Part):
    tool: Text
    arguments: JsonObject | None = None
    raw_arguments: Text | None = None
    id: Text | None = None

    @model_validator(mode="after")
    def _one_form_of_arguments(self) -> Self:
        if self.arguments is not None and self.raw_arguments is not None:
            raise ValueError("give `arguments` or `raw_arguments`, not both")
        return self

    def compile(self, tools: Mapping[str, Tool]) -> conversation.Call:
        arguments = compact_json(self.arguments or {}) if self.raw_arguments is None else self.raw_arguments
        return conversation.Call(self.tool, arguments, self.id, fault_of(self.tool, arguments, tools))


def fault_of(name: str, arguments: str, tools: Mapping[str, Tool]) -> str | None:
    if name not in tools:
        return f"there is no tool named {name!r}"
    try:
        parsed = json.loads(arguments)
    except (ValueError, RecursionError):
        return "the arguments are not JSON"
    return tools[name].problem_with(parsed) if isinstance(parsed, dict) else "the arguments are not an object"


class ProviderError(Part):
    status: int = Field(ge=400, le=599)
    retry_after: float | None = Field(None, ge=0)


class Step(OneOf):
    call: Annotated[list[Call], BeforeValidator(as_list), Field(min_length=1)] | None = None
    say: Text | None = None
    error: ProviderError | None = None
    hang: Literal[True] | None = None

    def compile(self, tools: Mapping[str, Tool]) -> spec.Step:
        if self.hang:
            return spec.Step(fault=spec.ProviderFault())
        if self.error:
            return spec.Step(fault=spec.ProviderFault(self.error.status, self.error.retry_after))
        # Good calls come first: code stops at its first error, and would never reach them.
        calls = sorted((call.compile(tools) for call in self.call or []), key=lambda call: bool(call.fault))
        return spec.Step(conversation.Reply(self.say, calls))
