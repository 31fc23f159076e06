"""Estimates the tokens that Anthropic bills. Its tokenizer is not public, so o200k_base counts are scaled.

The model is shown tools and formats as their JSON, after a long fixed guide, and writes calls as markup
with a tag for each argument. The constants are fitted to the counts of Claude Sonnet 4.5.
"""

import json

from arena_gateway.conversation import Call, Prompt, Reply
from arena_gateway.protocols.reading import load
from arena_gateway.tokens.tokenizer import count

_SCALE = 1.12
_PER_PROMPT = 3
_PER_MESSAGE = 3
_PER_REPLY = 3
_TOOL_GUIDE = 497
_FORCED_CALL_GUIDE = 92
_FORMAT_GUIDE = 123
_THINKING_GUIDE = 29
_PER_BATCH = 15
_PER_CALL = 17
_PER_ARGUMENT = 11
_LONE_RESULT = 9
_BATCHED_RESULT = 28


def text_tokens(text: str) -> int:
    return round(count(text) * _SCALE)


def prompt_tokens(prompt: Prompt) -> int:
    total = _PER_PROMPT + tools_tokens(prompt) + format_tokens(prompt)
    if prompt.sampling.get("thinking", {}).get("type") == "enabled":
        total += _THINKING_GUIDE
    for message in prompt.messages:
        total += text_tokens(message.text) + (0 if message.role == "system" else _PER_MESSAGE)
        if calls := message.calls:
            total += _calls_tokens(calls) + (
                _LONE_RESULT if len(calls) == 1 else _BATCHED_RESULT * len(calls)
            )
    return total


def tools_tokens(prompt: Prompt) -> int:
    if not prompt.tools:
        return 0
    guide = _TOOL_GUIDE + (0 if prompt.tool_choice in (None, "auto", "none") else _FORCED_CALL_GUIDE)
    return guide + sum(
        _json_tokens({"name": tool.name, "description": tool.description, "parameters": tool.parameters})
        for tool in prompt.shown_tools
    )


def format_tokens(prompt: Prompt) -> int:
    return _FORMAT_GUIDE + _json_tokens(prompt.response_format["schema"]) if prompt.response_format else 0


def reply_tokens(reply: Reply) -> int:
    return _PER_REPLY + text_tokens(reply.text or "") + (_calls_tokens(reply.calls) if reply.calls else 0)


def _json_tokens(value: object) -> int:
    return text_tokens(json.dumps(value, ensure_ascii=False))


def _calls_tokens(calls: list[Call]) -> int:
    return _PER_BATCH + sum(
        _PER_CALL + text_tokens(call.name + call.arguments) + _PER_ARGUMENT * len(load(call.arguments) or ())
        for call in calls
    )
