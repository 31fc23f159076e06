"""What is wrong with an arena file, and where."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pydantic

from arena.arenas import limits
from arena.arenas.format.base import UnknownKey
from arena.arenas.format.model import TABLE_NAMES, Arena, Item, Role
from arena.arenas.format.structured_answers import record_problem
from arena.arenas.format.tools import Tool
from arena.arenas.loading.turns_and_mcp import check_mcp, check_turns
from arena.arenas.yaml_source import Place, Problem
from arena.errors import suggestion


class _Offer(NamedTuple):
    """What an item is given. Those that declare nothing of their own share one."""

    tools: dict[str, Tool]
    gated: list[str]
    roles: list[Role]


def explain(error: pydantic.ValidationError) -> list[Problem]:
    problems = []
    for detail in error.errors(include_url=False)[: limits.MOST_PROBLEMS + 1]:
        place, cause = detail["loc"], detail["msg"].removeprefix("Value error, ")
        raised = detail.get("ctx", {}).get("error")
        if isinstance(raised, UnknownKey):
            place, cause = (*place, raised.key), f"{cause}. {suggestion(raised.key, raised.known)}"
        elif detail["type"] == "missing":
            cause = f"`{place[-1]}` is missing"
        elif detail["type"] in ("model_type", "dict_type"):
            cause = "expected `key: value` pairs"
        elif detail["type"] == "string_type":
            cause = "expected text" + ("" if detail["input"] is None else "; put it in quotes")
        elif detail["type"] in ("float_parsing", "float_type", "int_parsing"):
            kind = "whole number" if detail["type"] == "int_parsing" else "number"
            cause = f"expected a {kind}, not {str(detail['input'])[:100]!r}"
        elif detail["type"] in ("too_short", "string_too_short"):
            cause = "it must not be empty"
        problems.append(Problem(place, cause))
    return problems


def cross_check(arena: Arena) -> Iterator[Problem]:
    """The faults that show only when one part is held against another."""
    if excess := next(_excesses(arena), None):
        yield excess
        return
    yield from _repeated_tools(("tools",), arena.tools)
    for index, name in enumerate(arena.tables):
        if name not in TABLE_NAMES:
            yield Problem(("tables", index), f"unknown table {name!r}. {suggestion(name, TABLE_NAMES)}")
    seen, shared = set(), None
    for index, item in enumerate(arena.items):
        if item.id in seen:
            yield Problem(("items", index, "id"), f"the id {item.id!r} is used twice")
        seen.add(item.id)
        place, declares_nothing = ("items", index), item.tools is None and item.roles is None
        if declares_nothing and shared:
            yield from _check_item(place, arena, item, shared)
            continue
        tools = arena.tools_of(item)
        offer = _Offer(tools, [name for name in tools if tools[name].needs_approval], arena.roles_of(item))
        shared = offer if declares_nothing else shared
        yield from _repeated_tools((*place, "tools"), item.tools or [])
        yield from _check_roles(("roles",) if item.roles is None else (*place, "roles"), offer)
        yield from _check_item(place, arena, item, offer)


def _excesses(arena: Arena) -> Iterator[Problem]:
    """Where the arena passes a limit. The models leave that unchecked, so that any stored run opens."""
    parts: list[tuple[Place, Arena | Item]] = [((), arena)]
    parts += [(("items", index), item) for index, item in enumerate(arena.items)]
    for place, part in parts:
        if len(part.tools or []) > limits.MOST_TOOLS:
            yield Problem((*place, "tools"), f"a list may have up to {limits.MOST_TOOLS:,} tools")
        if len(part.roles or []) > limits.MOST_ROLES:
            yield Problem((*place, "roles"), f"a list may have up to {limits.MOST_ROLES} roles")
        if isinstance(part, Item) and len(part.turns) > limits.MOST_TURNS:
            yield Problem((*place, "turns"), f"an item may have up to {limits.MOST_TURNS:,} turns")
        if isinstance(part, Item) and sum(step.times for step in part.steps) > limits.MOST_STEPS:
            cause = f"with `times` expanded, a script may have up to {limits.MOST_STEPS:,} steps"
            yield Problem((*place, "script"), cause)


def _check_item(place: Place, arena: Arena, item: Item, offer: _Offer) -> Iterator[Problem]:
    if not (item.turns or item.script or item.checks):
        yield Problem(place, "an item needs a `script`, or `checks` for a live model, or both")
    if item.turns and not (item.steps or item.checks or any(turn.checks for turn in item.turns)):
        yield Problem(place, "its turns need a `script`, or `checks` for a live model, or both")
    if item.kill_at_pause and not offer.gated:
        yield Problem((*place, "kill_at_pause"), "nothing can pause: no tool has `needs_approval: true`")
    yield from _check_names(place, item, offer)
    yield from _check_script((*place, "script"), item, offer, arena.output_schema_of(item))
    yield from check_turns(place, arena, item, offer.tools)
    yield from check_mcp(place, arena, item, offer.tools)
    for index, turn in enumerate(item.turns):
        alone = item.as_turn(turn)
        alone = alone.model_copy(update={"expect": "any"}) if turn.is_cancelled else alone
        yield from _check_names((*place, "turns", index), alone, offer)
        yield from _check_script((*place, "turns", index, "script"), alone, offer, None)


def _check_names(place: Place, item: Item, offer: _Offer) -> Iterator[Problem]:
    tools, gated, _ = offer
    called = {call.tool for step in item.steps for call in step.call or []}
    for index, check in enumerate(item.checks):
        for name in [*check.tools_that_must_run, *(set(check.tool_runs or []) - called)]:
            if name not in tools:
                yield Problem((*place, "checks", index), f"unknown tool {name!r}. {suggestion(name, tools)}")
                break
    for key, names in (("kill_after", [item.kill_after]), ("decision", item.decision)):
        for name in [] if isinstance(names, str) else filter(None, names):
            if name not in gated:
                yield Problem(
                    (*place, key), f"{name!r} is not a tool with `needs_approval`. {suggestion(name, gated)}"
                )


def _check_roles(place: Place, offer: _Offer) -> Iterator[Problem]:
    tools, _, roles = offer
    names = [role.name for role in roles]
    for index, role in enumerate(roles):
        if role.name in names[:index] or role.name in tools:
            yield Problem((*place, index), f"the name {role.name!r} is taken")
        if any(role.instructions.strip() in other.instructions for other in roles if other is not role):
            yield Problem((*place, index), "a role is known by its instructions, so no other's may hold them")
        for name in role.tools:
            if name not in tools:
                yield Problem((*place, index, "tools"), f"unknown tool {name!r}. {suggestion(name, tools)}")
        for name in role.delegates or []:
            if name not in names[index + 1 :]:
                cause = f"no later role is named {name!r}. {suggestion(name, names[index + 1 :])}"
                yield Problem((*place, index, "delegates"), cause)


def _check_script(
    place: Place, item: Item, offer: _Offer, schema: dict[str, Any] | None
) -> Iterator[Problem]:
    if not item.script:
        return
    tools, roles = offer.tools, {role.name: role for role in offer.roles}
    role = next(iter(roles.values()), None)
    if item.expect == "answer" and (item.script[-1].is_conditional or not item.script[-1].is_whole_answer):
        yield Problem(
            place, "it must end with an answer (`say`), unless the item has `expect: error` or `any`"
        )
    for index, step in enumerate(item.script):
        if step.call and not (role.tools if role else tools):
            yield Problem((*place, index), "a model cannot call a tool when it is offered none")
        if step.unless_called and step.unless_called not in tools:
            cause = f"unknown tool {step.unless_called!r}. {suggestion(step.unless_called, tools)}"
            yield Problem((*place, index, "unless_called"), cause)
        is_final = (
            step.is_whole_answer
            and not step.is_conditional
            and not (schema and record_problem(step.say or "", schema))
        )
        if is_final and index < len(item.script) - 1:
            yield Problem((*place, index), "an answer ends the task, so no step can follow it")
        if step.delegate:
            allowed = (role and role.delegates) or []
            if step.delegate.to not in allowed:
                cause = (
                    f"{step.delegate.to!r} is not a delegate here. {suggestion(step.delegate.to, allowed)}"
                )
                yield Problem((*place, index, "delegate"), cause)
            role = roles.get(step.delegate.to, role)


def _repeated_tools(place: Place, tools: list[Tool]) -> Iterator[Problem]:
    seen = set()
    for index, tool in enumerate(tools):
        if tool.name in seen:
            yield Problem((*place, index), f"the tool {tool.name!r} is declared twice")
        seen.add(tool.name)
