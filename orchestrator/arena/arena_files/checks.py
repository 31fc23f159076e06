"""The `checks` of an item. `arena.scoring.checks` applies them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt

from arena.arena_files.base import OneOf, Text, as_list


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Phrase = Annotated[Text, Field(min_length=1)]


class Check(OneOf):
    contains: Phrase | None = None
    not_contains: Phrase | None = None
    equals: Text | None = None
    matches: Annotated[Phrase, AfterValidator(_check_pattern)] | None = None
    number: float | None = None
    used: Annotated[list[Text], BeforeValidator(as_list), Field(min_length=1)] | None = None
    tool_runs: Annotated[dict[str, NonNegativeInt], Field(min_length=1)] | None = None
    llm_calls: NonNegativeInt | None = None
