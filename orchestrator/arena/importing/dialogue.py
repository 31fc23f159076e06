"""A conversation as an item, from whichever source. Whatever an item cannot hold is named."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from arena.importing import NO_INSTRUCTIONS, ItemData, Say
from arena.importing.results import with_results
from arena.importing.steps import arguments_of, script_of
from arena_gateway.conversation import Call, Reply, Tool


@dataclass
class SpokenTurn:
    user: str
    replies: list[Reply] = field(default_factory=list)
    results: list[tuple[Call, str | None]] = field(default_factory=list)


@dataclass
class Dialogue:
    instructions: str
    tools: dict[str, Tool]
    turns: list[SpokenTurn] = field(default_factory=list)
    not_kept: list[str] = field(default_factory=list)


def item_of(name: str, dialogue: Dialogue, say: Say) -> ItemData:
    for loss in dict.fromkeys([*dialogue.not_kept, *_unrecorded(dialogue)]):
        say(f"In {name}, {loss}.")
    turns = [{"input": turn.user, **script_of(turn.replies)} for turn in dialogue.turns]
    return {
        "id": name,
        "instructions": dialogue.instructions or NO_INSTRUCTIONS,
        "tools": [_tool(tool, dialogue) for tool in dialogue.tools.values()],
        **as_item(turns),
    }


def as_item(turns: list[ItemData]) -> ItemData:
    """Where a turn's record ends before an answer, the user cancels. So the model says nothing more."""
    if len(turns) == 1 and "expect" not in turns[0]:
        return turns[0]
    for turn in (turn for turn in turns if turn.pop("expect", None)):
        turn["script"].append({"cancel": True})
    return {"turns": turns}


def _unrecorded(dialogue: Dialogue) -> Iterator[str]:
    for call, result in (pair for turn in dialogue.turns for pair in turn.results):
        if result is None:
            yield f"no result was recorded for a call to {call.name}, so the tool answers it with an error"


def _tool(tool: Tool, dialogue: Dialogue) -> dict[str, Any]:
    declared = {
        "name": tool.name,
        "description": tool.description or tool.name,
        "parameters": {"type": "object", "properties": {}} | tool.parameters,
    }
    recorded = [
        (arguments, {"return": result})
        for turn in dialogue.turns
        for call, result in turn.results
        if call.name == tool.name and result is not None and (arguments := arguments_of(call)) is not None
    ]
    return with_results(declared, recorded)
