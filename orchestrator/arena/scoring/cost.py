"""Splits a conversation's request bytes and prompt tokens by where they came from.

instructions: the arena's own, or with no arena the whole system prompt.
tools: the tool definitions. framework: whatever else is in the system
prompt or around the input, and the request's settings. history: the rest, which is the conversation.
"""

from collections.abc import Callable
from functools import partial

import msgspec

from arena.records import Split
from arena.scoring.case import Case
from arena_gateway.billing import tokens
from arena_gateway.conversation import Prompt


def by_source(case: Case) -> tuple[Split, Split]:
    in_bytes = in_tokens = Split()
    openings: dict[str | None, Prompt] = {}
    for request in case.requests:
        prompt, size, usage = request.prompt, len(request.exchange.request), request.exchange.usage
        if prompt is None:
            in_bytes += Split(history=size)
            continue
        opening, own = openings.setdefault(request.exchange.role, prompt), case.own_words(request)
        # Later requests may merge results into the first user message, so it is taken from the first.
        # What a later role is told at its start is the conversation so far, not the framework's text.
        around_input = opening.text_of("user") if opening is next(iter(openings.values())) else ""
        if not prompt.text_of("user").startswith(around_input):
            around_input = ""
        resent = "" if prompt.previous_reply else around_input
        instructions, added = _prose([prompt.text_of("system"), resent], own, _json_size)
        settings = size - prompt.messages_bytes - prompt.tools_bytes
        in_bytes += _split(size, instructions, added + settings, prompt.tools_bytes)
        if usage:
            instructions, added = _prose(
                [prompt.text_of("system"), around_input], own, partial(tokens.text_tokens, prompt)
            )
            added += tokens.format_tokens(prompt)
            # A provider reports only a total, which is shared out as the estimate is.
            scale = 1 if usage.estimated else usage.prompt / tokens.prompt_tokens(prompt)
            parts = (int(part * scale) for part in (instructions, added, tokens.tools_tokens(prompt)))
            in_tokens += _split(usage.prompt, *parts)
    return in_bytes, in_tokens


def _prose(texts: list[str], own_words: tuple[str, str], measure: Callable[[str], int]) -> tuple[int, int]:
    """The size of the instructions, and of the text that the framework put beside them and the input."""
    instructions, question = (
        min(measure(own), sum(map(measure, texts))) if any(own.strip() in text for text in texts) else 0
        for own in own_words
    )
    return instructions, max(0, sum(map(measure, texts)) - instructions - question)


def _split(total: int, instructions: int, framework: int, tools: int) -> Split:
    return Split(instructions, framework, tools, total - instructions - framework - tools)


def _json_size(text: str) -> int:
    return len(msgspec.json.encode(text)) - len('""')
