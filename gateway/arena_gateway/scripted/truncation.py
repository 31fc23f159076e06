"""Where a reply is cut short: at the place where a parser that repairs its input does harm."""

import json
import re

from msgspec.structs import replace

from arena_gateway.conversation import Prompt, Reply

_FIRST_KEY = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*')
_GO_ON = re.compile(r"\b(continue|resume|go on)\b", re.IGNORECASE)
_decoder = json.JSONDecoder()


def cut_short(reply: Reply) -> Reply:
    """What is said before the cut."""
    if reply.calls:
        *earlier, last = reply.calls
        return replace(reply, calls=[*earlier, replace(last, arguments=_cut_arguments(last.arguments))])
    text, place = reply.text or "", reply.quirks.cut_at
    return replace(reply, text=text[: len(text) // 2 if place is None else place])


def cut_place(start: int, end: int, more_follow: bool) -> int:
    """Takes the span of a call's first value. The cut loses the other values, or else half of this one."""
    return end if more_follow else (start + end) // 2


def _cut_arguments(arguments: str) -> str:
    try:
        count = len(json.loads(arguments)) if (key := _FIRST_KEY.match(arguments)) else 0
    except (ValueError, RecursionError):
        key = None
    if key is None:
        return arguments[: len(arguments) // 2]
    _, end = _decoder.raw_decode(arguments, key.end())
    return arguments[: cut_place(key.end(), end, count > 1)]


def going_on(reply: Reply, prompt: Prompt, cut_text: str) -> Reply:
    """Only the rest of an answer that began with `cut_text`, if the request asks to go on from it."""
    if reply.calls or not (reply.text or "").startswith(cut_text):
        return reply
    own = [index for index, message in enumerate(prompt.messages) if message.role == "assistant"]
    if not own or not prompt.messages[own[-1]].text.strip().endswith(cut_text.strip()):
        return reply
    later = prompt.messages[own[-1] + 1 :]
    if later and not any(_GO_ON.search(message.text) for message in later):
        return reply
    return replace(reply, text=(reply.text or "").removeprefix(cut_text))
