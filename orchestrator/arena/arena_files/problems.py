"""What is wrong with an arena file, and where."""

from collections.abc import Iterator
from typing import NamedTuple

import pydantic

from arena.arena_files.base import UnknownKey
from arena.arena_files.model import Arena, Item
from arena.arena_files.tools import Tool
from arena.arena_files.yaml_source import Place
from arena.errors import suggestion
from arena.findings import TABLES


class Problem(NamedTuple):
    place: Place
    cause: str


def explain(error: pydantic.ValidationError) -> list[Problem]:
    problems = []
    for detail in error.errors():
        place, cause = detail["loc"], detail["msg"].removeprefix("Value error, ")
        raised = detail.get("ctx", {}).get("error")
        if isinstance(raised, UnknownKey):
            place = (*place, raised.key)
        elif detail["type"] == "missing":
            cause = f"`{place[-1]}` is missing"
        elif detail["type"] in ("model_type", "dict_type"):
            cause = "expected `key: value` pairs"
        elif detail["type"] == "string_type":
            cause = "expected text" + ("" if detail["input"] is None else "; put it in quotes")
        elif detail["type"] in ("too_short", "string_too_short"):
            cause = "it must not be empty"
        problems.append(Problem(place, cause))
    return problems


def cross_check(arena: Arena) -> Iterator[Problem]:
    """The faults that show only when one part is held against another."""
    yield from _repeated_tools(("tools",), arena.tools)
    for index, name in enumerate(arena.tables):
        if name not in TABLES:
            yield Problem(("tables", index), f"unknown table {name!r}. {suggestion(name, TABLES)}")
    seen = set()
    for index, item in enumerate(arena.items):
        if item.id in seen:
            yield Problem(("items", index, "id"), f"the id {item.id!r} is used twice")
        seen.add(item.id)
        yield from _check_item(("items", index), arena, item)


def _check_item(place: Place, arena: Arena, item: Item) -> Iterator[Problem]:
    yield from _repeated_tools((*place, "tools"), item.tools or [])
    tools = arena.tools_of(item)
    called = {call.tool for step in item.script for call in step.call or []}
    for index, check in enumerate(item.checks):
        for name, runs in (check.tool_runs or dict.fromkeys(check.used or [], 1)).items():
            if name not in tools and (runs or name not in called):
                cause = f"unknown tool {name!r}. {suggestion(name, tools)}"
                yield Problem((*place, "checks", index, "tool_runs", name), cause)
    if item.expect == "answer" and not item.script[-1].say:
        cause = "the script must end with an answer (`say`), unless the item has `expect: error` or `any`"
        yield Problem((*place, "script"), cause)
    for index, step in enumerate(item.script):
        if step.call and not tools:
            yield Problem((*place, "script", index), "a model cannot call a tool when it is offered none")
        if step.say and index < len(item.script) - 1:
            yield Problem((*place, "script", index), "an answer ends the task, so no step can follow it")


def _repeated_tools(place: Place, tools: list[Tool]) -> Iterator[Problem]:
    names = [tool.name for tool in tools]
    for index, name in enumerate(names):
        if name in names[:index]:
            yield Problem((*place, index), f"the tool {name!r} is declared twice")
