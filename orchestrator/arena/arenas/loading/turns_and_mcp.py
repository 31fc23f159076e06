"""What an item's turns, and its use of MCP, must agree with."""

from collections.abc import Iterator

from arena.arenas.format.model import Arena, Item, Turn
from arena.arenas.format.tools import Tool
from arena.arenas.yaml_source import Place, Problem
from arena.errors import suggestion


def check_turns(place: Place, arena: Arena, item: Item, tools: dict[str, Tool]) -> Iterator[Problem]:
    if any(step.cancel for step in item.script):
        yield Problem((*place, "script"), "`cancel` goes in the script of one of an item's `turns`")
    others = {
        "roles": arena.roles_of(item),
        "output_schema": arena.output_schema_of(item),
        "trim": item.trim,
        "kill_after": item.kill_after,
    }
    for key in (key for key in others if others[key] and item.turns):
        yield Problem((*place, "turns"), f"`turns` cannot be combined with `{key}`")
    is_scripted = bool(item.steps)
    together: list[Turn] = []
    for index, turn in enumerate(item.turns):
        here = (*place, "turns", index)
        together = [*together, turn] if turn.with_previous else [turn]
        if is_scripted and not turn.script:
            yield Problem(here, "it needs a `script`, since other turns have one")
        if turn.cancel_during and turn.cancel_during not in tools:
            cause = f"unknown tool {turn.cancel_during!r}. {suggestion(turn.cancel_during, tools)}"
            yield Problem((*here, "cancel_during"), cause)
        if index == 0 and (turn.restart or turn.with_previous):
            yield Problem(here, "the first turn takes no `restart` or `with_previous`")
        elif turn.with_previous and (why := _why_not_together(together, tools)):
            yield Problem((*here, "with_previous"), f"turns that run at once {why}")


def _why_not_together(turns: list[Turn], tools: dict[str, Tool]) -> str | None:
    *others, last = turns
    if any(other.conversation == last.conversation for other in others):
        return "need a `conversation` each"
    if any(other.input in last.input or last.input in other.input for other in others):
        return "are told apart by their inputs, so neither may hold the other"
    if (
        last.restart
        or any(turn.is_cancelled for turn in turns)
        or any(t.needs_approval for t in tools.values())
    ):
        return "cannot pause, restart or be cancelled"
    return None


def check_mcp(place: Place, arena: Arena, item: Item, tools: dict[str, Tool]) -> Iterator[Problem]:
    outcomes = [outcome for tool in tools.values() for outcome in tool.outcomes]
    if not arena.over_mcp and any(outcome.mcp or outcome.fault for outcome in outcomes):
        yield Problem(place, "a result with `mcp` or `fault` needs `over_mcp: true` on the arena")
    if any(outcome.fault == "expired" for outcome in outcomes) and not item.mcp_server.sessions_only:
        yield Problem(place, "`fault: expired` needs `mcp_server: {sessions_only: true}` on the item")
