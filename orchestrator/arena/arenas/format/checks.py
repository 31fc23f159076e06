"""The `checks` of an item. `arena.scoring.checks` applies them."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PlainSerializer, WithJsonSchema

from arena.arenas.format.base import JsonObject, OneOf, Part, Text, as_list, as_plain_json
from arena.arenas.format.json_schemas import check_schema, unless_stored
from arena.arenas.yaml_source import SpelledFloat

LEFT_OUT = ""  # among an argument's allowed values


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _check_number(value: object) -> object:
    if isinstance(value, str) and "," in value:
        raise ValueError(
            f"{value!r} could be read two ways; write it with a decimal point and no other separator"
        )
    return value.spelling if isinstance(value, SpelledFloat) else value


def _stored_number(number: Decimal) -> float | str:
    """The number as a run stores it: a float, where that loses no digit."""
    return float(number) if Decimal(repr(float(number))) == number else str(number)


ExactNumber = Annotated[
    Decimal,
    BeforeValidator(_check_number),
    PlainSerializer(_stored_number),
    WithJsonSchema({"type": ["number", "string"]}),
]


class AllowedRun(Part):
    """A tool run that passes. Each argument has a list of values, in which "" allows leaving it out."""

    tool: Text
    arguments: dict[str, list[Any]] = {}


Phrase = Annotated[Text, Field(min_length=1)]


class ExpectedRun(Part):
    tool: Text
    arguments: JsonObject = {}  # a run may have others too


class Check(OneOf):
    contains: Phrase | None = None
    not_contains: Phrase | None = None
    equals: Text | None = None
    matches: Annotated[Phrase, AfterValidator(_check_pattern)] | None = None
    number: ExactNumber | None = None
    used: Annotated[list[Text], BeforeValidator(as_list), Field(min_length=1)] | None = None
    used_any: Literal[True] | None = None
    tool_runs: Annotated[dict[str, NonNegativeInt], Field(min_length=1)] | None = None
    tool_order: Annotated[list[ExpectedRun], Field(min_length=1)] | None = None
    tool_runs_among: Annotated[list[AllowedRun], BeforeValidator(as_plain_json)] | None = None
    llm_calls: NonNegativeInt | None = None
    pauses: NonNegativeInt | None = None
    error_matches: Annotated[Phrase, AfterValidator(_check_pattern)] | None = None
    sent: Phrase | None = None
    not_sent: Phrase | None = None
    offered: Phrase | None = None
    keeps_input: Literal[True] | None = None
    extends_prefix: Literal[True] | None = None
    no_egress: Literal[True] | None = None
    sentences: tuple[NonNegativeInt, NonNegativeInt] | None = None
    json_schema: Annotated[JsonObject, unless_stored(check_schema)] | None = None
    json_paths: Annotated[JsonObject, Field(min_length=1)] | None = None

    @property
    def tools_that_must_run(self) -> list[str]:
        counted = [name for name, runs in (self.tool_runs or {}).items() if runs]
        return [
            *counted,
            *(self.used or []),
            *(run.tool for run in self.tool_order or []),
            *(run.tool for run in self.tool_runs_among or []),
        ]
