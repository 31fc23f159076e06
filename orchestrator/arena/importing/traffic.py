"""One client's recorded traffic as an arena. Tasks, tools and results are all read from the wire."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from arena.arenas.format import tools
from arena.importing import NO_INSTRUCTIONS, ItemData, Say
from arena.importing.steps import arguments_of, script_of
from arena.scoring.transcript import read_requests
from arena.store import Store
from arena_gateway.conversation import Message, Prompt, Reply, Tool


@dataclass
class _Task:
    opening: Prompt
    last: Prompt
    replies: list[Reply] = field(default_factory=list)


def items_of_traffic(store: Store, say: Say) -> Iterator[ItemData]:
    tasks: list[_Task] = []
    # By opening, and the ids of its last calls. Some servers give every conversation the same ids.
    awaiting: defaultdict[tuple[bytes, tuple[str | None, ...]], list[_Task]] = defaultdict(list)
    strays = 0
    for request in read_requests(list(store.exchanges())):
        prompt, reply = request.prompt, request.exchange.reply
        if not (prompt and reply and request.exchange.answered):
            continue
        turns = [message for message in prompt.messages if message.role == "assistant"]
        opening = _opening(prompt.messages)
        if not turns:
            tasks.append(task := _Task(prompt, prompt))
        elif found := awaiting[opening, tuple(call.id for call in turns[-1].calls)]:
            task = found.pop(0)
        else:
            strays += 1
            continue
        task.last = prompt
        task.replies.append(reply)
        if reply.calls:
            awaiting[opening, tuple(call.id for call in reply.calls)].append(task)
    if strays:
        say(f"Left out {strays} requests that go on from an earlier answer: an item has no history.")
    for number, task in enumerate(tasks, 1):
        yield {
            "id": f"task-{number:02}",
            "instructions": task.opening.text_of("system") or NO_INSTRUCTIONS,
            "input": task.opening.text_of("user"),
            "tools": [_tool(tool, task.last.messages) for tool in task.opening.tools],
            **script_of(task.replies),
        }


def _opening(messages: list[Message]) -> bytes:
    return msgspec.msgpack.encode(next((message for message in messages if message.role == "user"), None))


def _tool(tool: Tool, history: list[Message]) -> dict[str, Any]:
    declared = {
        "name": tool.name,
        "description": tool.description or tool.name,
        "parameters": {"type": "object", "properties": {}} | tool.parameters,
    }
    result_of = {message.call_id: message.text for message in history if message.call_id}
    results = [
        {"when": arguments, "return": result_of[call.id]}
        for message in history
        for call in message.calls
        if call.name == tool.name and call.id in result_of and (arguments := arguments_of(call)) is not None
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
