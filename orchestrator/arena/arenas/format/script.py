"""The `script` of an item: what the model, or its provider, does at each request."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from msgspec.structs import replace
from pydantic import BeforeValidator, Field, model_validator

from arena.arenas.format.base import JsonObject, Name, OneOf, Part, Text, as_list, structure_as_json
from arena.arenas.format.structured_answers import record_problem
from arena.arenas.format.tools import Tool
from arena_gateway import conversation, spec
from arena_gateway.conversation import compact_json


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

    def compile(self, tools: Mapping[str, Tool], number: int | None = None) -> conversation.Call:
        arguments = compact_json(self.arguments or {}) if self.raw_arguments is None else self.raw_arguments
        if number is not None:
            arguments = arguments.replace("{n}", str(number))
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
    status: Annotated[int, Field(ge=400, le=599)] | Literal[200] = 400
    kind: Literal["overflow", "no_credit"] | None = None
    retry_after: float | None = Field(default=None, ge=0)

    def compile(self) -> spec.ProviderFault:
        return spec.ProviderFault(self.status, self.retry_after, self.kind)


class Delegate(Part):
    to: Name
    task: Text = Field(min_length=1)
    context: Text = ""  # a tool's result, copied only to a role that will not see it otherwise


class Step(OneOf):
    alternatives = ("call", "say", "delegate", "error", "hang", "cancel")

    call: Annotated[list[Call], BeforeValidator(as_list), Field(min_length=1)] | None = None
    say: Annotated[Text | None, BeforeValidator(structure_as_json)] = None
    delegate: Delegate | None = None
    error: ProviderError | None = None
    hang: Literal[True] | None = None
    cancel: Literal[True] | None = None  # no reply comes, and the user gives up on the turn
    text: Text | None = None  # said beside the calls
    cut: conversation.Cut | None = None
    packing: conversation.Packing | None = None
    omit: conversation.Omission | None = None
    refusal: bool = False
    reasoning: Text | None = None
    if_heard: Text | None = None
    unless_heard: Text | None = None
    unless_called: Text | None = None
    times: int = Field(default=1, ge=1, le=1000)  # in its arguments, {n} counts from 1

    @model_validator(mode="after")
    def _check_companions(self) -> Self:
        if self.text is not None and not self.call:
            raise ValueError("`text` goes with `call`; an answer is `say`")
        if self.delegate and (self.times > 1 or self.is_conditional):
            raise ValueError("`delegate` takes no `times`, `if_heard` or `unless_heard`")
        if self.quirks and not (self.call or self.say):
            raise ValueError("`cut`, `packing`, `omit`, `refusal` and `reasoning` go with `call` or `say`")
        if (self.packing and len(self.call or []) < 2) or (self.refusal and not self.say):
            raise ValueError("`packing` goes with a batch of calls, and `refusal` with `say`")
        if self.cut and len(self.call or []) > 1:
            raise ValueError("`cut` goes with one call, or with `say`")
        return self

    @property
    def is_conditional(self) -> bool:
        return bool(self.if_heard or self.unless_heard or self.unless_called)

    @property
    def quirks(self) -> conversation.Quirks:
        quirks = conversation.Quirks(self.cut, self.packing, self.omit, self.refusal, self.reasoning)
        return quirks or conversation.PLAIN  # which is left out when a reply is stored

    @property
    def is_whole_answer(self) -> bool:
        return bool(self.say) and not (self.cut or self.refusal or self.omit == "choices")

    def compile(self, tools: Mapping[str, Tool], output_schema: dict[str, Any] | None) -> list[spec.Step]:
        step = spec.Step(
            if_heard=self.if_heard, unless_heard=self.unless_heard, unless_called=self.unless_called
        )
        if self.hang or self.cancel:
            return [replace(step, fault=spec.ProviderFault(cancel=bool(self.cancel)))] * self.times
        if self.error:
            return [replace(step, fault=self.error.compile())] * self.times
        if self.say is not None:
            flaw = record_problem(self.say, output_schema) if self.say and output_schema else None
            return [
                replace(step, reply=conversation.Reply(self.say, fault=flaw, quirks=self.quirks))
            ] * self.times
        numbers = range(1, self.times + 1) if self.times > 1 else [None]
        return [replace(step, reply=self._calls(tools, number)) for number in numbers]

    def _calls(self, tools: Mapping[str, Tool], number: int | None) -> conversation.Reply:
        calls = [call.compile(tools, number) for call in self.call or []]
        # Good calls come first: code stops at its first error, and would never reach them.
        return conversation.Reply(
            self.text, sorted(calls, key=lambda call: bool(call.fault)), quirks=self.quirks
        )
