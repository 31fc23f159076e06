"""Conversations in OpenAI's chat format, one a line, as an arena."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from arena.arenas.loading.item_files import read_json_lines
from arena.importing import ItemData, Say
from arena.importing.dialogue import Dialogue, SpokenTurn, item_of
from arena.importing.steps import arguments_of
from arena_gateway.conversation import ApiError, Call, Message, Prompt, Reply, Tool
from arena_gateway.protocols import DEFAULT_PROTOCOL, PROTOCOLS

_READ = ("messages", "tools", "functions")


def items_of_chats(path: Path, say: Say) -> Iterator[ItemData]:
    for line, data in read_json_lines(path):
        name = f"chat-{line:02}"
        try:
            dialogue = _dialogue(_parse({"messages": data} if isinstance(data, list) else data))
        except ApiError as error:
            say(f"Left out line {line}: {error.message}")
            continue
        if any(turn.replies for turn in dialogue.turns):
            yield item_of(name, dialogue, say)
        else:
            say(f"Left out line {line}: it has no user's message with a reply.")


def _parse(data: Any) -> Prompt:
    """As the gateway reads a request, since a chat has a request's form."""
    if not (isinstance(data, dict) and "messages" in data):
        raise ApiError("it has no `messages`.")
    request = {key: data[key] for key in _READ if data.get(key) is not None}
    return PROTOCOLS[DEFAULT_PROTOCOL].parse(msgspec.json.encode(request | {"model": "any"}))


def _dialogue(prompt: Prompt) -> Dialogue:
    dialogue = Dialogue(prompt.text_of("system"), {tool.name: tool for tool in prompt.tools})
    for message in prompt.messages:
        if loss := _add(message, dialogue):
            dialogue.not_kept.append(loss)
    if any(message.has_media for message in prompt.messages):
        dialogue.not_kept.append("images, sounds and files are left out")
    if not prompt.tools:
        _infer_tools(dialogue)
    return dialogue


def _add(message: Message, dialogue: Dialogue) -> str | None:
    """Returns what is lost of it."""
    turn = dialogue.turns[-1] if dialogue.turns else None
    if message.role == "system":
        return "a later system message is moved to the instructions" if turn else None
    if message.role == "user":
        text = message.text or "(no text)"
        if turn and not turn.replies:
            turn.user += f"\n\n{text}"
        else:
            dialogue.turns.append(SpokenTurn(text))
        return None
    if turn is None:
        return "what comes before the user's first message is left out"
    return _add_result(message, turn) if message.role == "tool" else _add_reply(message, turn)


def _add_reply(message: Message, turn: SpokenTurn) -> str | None:
    said, loss = message.text, None
    if turn.replies and turn.replies[-1].text and not turn.replies[-1].calls:  # which would end the turn
        said = "\n\n".join(filter(None, [turn.replies.pop().text, said]))
        loss = "two messages of the assistant in a row are joined into one"
    turn.replies.append(Reply(said, message.calls))
    turn.results += [(call, None) for call in message.calls]
    return loss


def _add_result(message: Message, turn: SpokenTurn) -> str | None:
    """An id may be used again, so a result goes to the first open call of the latest reply that has it."""
    start = len(turn.results) - len(turn.replies[-1].calls) if turn.replies else 0
    for index, (call, result) in enumerate(turn.results[start:], start):
        if call.id == message.call_id and result is None:
            turn.results[index] = call, message.text
            return None
    return "a result that answers no call is left out"


def _infer_tools(dialogue: Dialogue) -> None:
    calls: list[Call] = [call for turn in dialogue.turns for call, _ in turn.results]
    for call in calls:
        tool = dialogue.tools.setdefault(call.name, Tool(call.name, parameters={"properties": {}}))
        tool.parameters["properties"] |= {name: {} for name in arguments_of(call) or {}}
    if calls:
        dialogue.not_kept.append("no tools are listed, so their parameters are taken from the calls")
