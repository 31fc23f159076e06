"""The arena format. docs/arena-format.md describes it for users."""

import hashlib
from collections.abc import Iterator
from typing import Literal

from pydantic import Field, PositiveFloat

from arena.arena_files.base import Name, Part, Text
from arena.arena_files.checks import Check
from arena.arena_files.script import Step
from arena.arena_files.tools import Tool
from arena.errors import suggestion


class Controls(Part):
    """What every adapter is told to set. An item's controls override its arena's, and those the run's."""

    model: Text | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_calls: int | None = Field(default=None, ge=2, le=1000)
    timeout: PositiveFloat | None = None
    deadline: PositiveFloat | None = None

    def over(self, other: "Controls") -> "Controls":
        return other.model_copy(update={name: value for name, value in self if value is not None})


class Item(Part):
    id: Name
    title: Text | None = None
    input: Text = Field(min_length=1)
    tools: list[Tool] | None = None
    controls: Controls = Controls()
    script: list[Step] = Field(min_length=1)
    expect: Literal["answer", "error", "any"] = "answer"
    decision: Literal["approve", "deny"] = "approve"
    checks: list[Check] = []


class Arena(Part):
    name: Name
    description: Text = ""
    instructions: Text = Field(min_length=1)
    tools: list[Tool] = []
    controls: Controls = Controls()
    tables: list[Name] = ["cost", "losses"]
    items: list[Item] = Field(min_length=1)

    def tools_of(self, item: Item) -> dict[str, Tool]:
        return {tool.name: tool for tool in (self.tools if item.tools is None else item.tools)}

    def scripted_faults(self) -> Iterator[tuple[Item, str]]:
        """A typing slip in a script is played as a model's fault, so users need to see them all."""
        for item in self.items:
            tools = self.tools_of(item)
            for call in (call for step in item.script for call in step.call or []):
                if fault := call.compile(tools).fault:
                    yield item, fault if call.tool in tools else f"{fault}. {suggestion(call.tool, tools)}"

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def content_hash(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()
