"""One client's recorded traffic as an arena. Tasks, tools and results are all read from the wire."""

from collections.abc import Iterator
from typing import Any

from arena.arenas.format import tools
from arena.importing import NO_INSTRUCTIONS, ItemData, Say
from arena.importing.steps import arguments_of, script_of
from arena.transcript import Transcript
from arena.transcript.conversation import Conversation, Turn
from arena_gateway.conversation import Prompt, Tool


def items_of_traffic(transcript: Transcript, say: Say) -> Iterator[ItemData]:
    """An item for each conversation's first turn. Whatever an item cannot hold is named."""
    for number, conversation in enumerate(transcript.conversations, 1):
        name = f"task-{number:02}"
        prompts = _prompts(conversation.turns[0]) if conversation.turns else []
        if not prompts:
            say(f"Left out {name}: the model gave no whole reply.")
        elif any(message.role == "assistant" for message in prompts[0].messages):
            say(f"Left out {name}: it goes on from an earlier answer, and an item has no history.")
        else:
            for loss in dict.fromkeys(_not_kept(conversation)):
                say(f"In {name}, {loss}.")
            yield _item(name, conversation.turns[0], prompts)


def _prompts(turn: Turn) -> list[Prompt]:
    return [step.request.prompt for step in turn.steps if step.request.prompt]


def _item(name: str, turn: Turn, prompts: list[Prompt]) -> ItemData:
    offered = {tool.name: tool for prompt in prompts for tool in prompt.tools}
    return {
        "id": name,
        "instructions": prompts[0].text_of("system") or NO_INSTRUCTIONS,
        "input": prompts[0].text_of("user"),
        "tools": [_tool(tool, turn) for tool in offered.values()],
        **script_of(step.request.reply for step in turn.steps),
    }


def _not_kept(conversation: Conversation) -> Iterator[str]:
    turn, *later = conversation.turns
    first, *others = _prompts(turn)
    if later:
        yield f"the turns after the first answer are left out ({len(later):,})"
    if any({tool.name for tool in each.tools} != {tool.name for tool in first.tools} for each in others):
        yield "the tools changed on the way, and the item offers all from the start"
    if any(each.text_of("system") != first.text_of("system") for each in others):
        yield "the instructions changed on the way, and the item keeps the first"
    if any(message.has_media for each in (first, *others) for message in each.messages):
        yield "images, sounds and files are left out"
    results: dict[tuple[str, str], str] = {}
    for call, result in (pair for step in turn.steps for pair in step.results):
        if result is None:
            yield f"no result was recorded for a call to {call.name}, so the tool answers it with an error"
        elif results.setdefault((call.name, call.arguments), result) != result:
            yield f"{call.name} gave several results for the same arguments, and the item keeps the first"


def _tool(tool: Tool, turn: Turn) -> dict[str, Any]:
    declared = {
        "name": tool.name,
        "description": tool.description or tool.name,
        "parameters": {"type": "object", "properties": {}} | tool.parameters,
    }
    results = [
        {"when": arguments, "return": result}
        for step in turn.steps
        for call, result in step.results
        if call.name == tool.name and result is not None and (arguments := arguments_of(call)) is not None
    ]
    return with_results(declared, results)


def with_results(declared: dict[str, Any], results: list[dict[str, Any]]) -> dict[str, Any]:
    """A tool that gives the recorded results, but for those to arguments that do not fit it."""
    unrecorded = {"return": "Error: no result was recorded for these arguments."}
    results = [
        each for each in results if _fits(declared | {"results": [{"when": each["when"]} | unrecorded]})
    ]
    # A `when` matches any call that has at least its arguments, so the fullest come first.
    return declared | {"results": [*sorted(results, key=lambda result: -len(result["when"])), unrecorded]}


def _fits(tool: dict[str, Any]) -> bool:
    try:
        tools.Tool.model_validate(tool)
    except ValueError:
        return False
    return True
