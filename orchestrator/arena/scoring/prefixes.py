"""How much of a request repeats the start of an earlier one, which is what a provider's cache can serve."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from arena.arenas.format.model import CacheRules
from arena.transcript.requests import Request
from arena_gateway.billing import tokens
from arena_gateway.conversation import Prompt
from arena_gateway.tokens.tool_text import declare_tools


class Block(NamedTuple):
    part: str
    text: str


_Seen = dict[Block, "_Seen"]  # a tree of the prompts so far


def blocks(prompt: Prompt) -> list[Block]:
    """In the order that the model reads them. Call ids are not shown to it."""
    messages = [
        Block(
            "the system prompt" if message.role == "system" else f"an earlier {message.role} message",
            message.text + "".join(f"\n{call.name}{call.arguments}" for call in message.calls),
        )
        for message in prompt.messages
    ]
    return [Block("the tools", declare_tools(prompt.tools) if prompt.tools else ""), *messages]


def cached_tokens(requests: list[Request], rules: CacheRules) -> int:
    """What a cache would serve of these prompts, if it began empty."""
    seen: _Seen = {}
    cached = 0
    for request in requests:
        if request.prompt and request.exchange.usage:
            share = _shared_share(seen, blocks(request.prompt))
            shared = int(share * request.exchange.usage.prompt) // rules.step * rules.step
            cached += shared if shared >= rules.minimum else 0
    return cached


def _shared_share(seen: _Seen, own: list[Block]) -> float:
    """The share of a prompt's text that some earlier one starts with too. Adds the prompt to `seen`."""
    shared = 0
    for block in own:
        if block in seen:
            shared += tokens.count(block.text)
        else:
            starts = (_common_start(other.text, block.text) for other in seen if other.part == block.part)
            shared += tokens.count(max(starts, key=len, default=""))
        seen = seen.setdefault(block, {})
    return shared / max(1, sum(tokens.count(block.text) for block in own))


def _common_start(one: str, other: str) -> str:
    if other.startswith(one):
        return one
    return "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def breaks(requests: list[Request]) -> Iterator[tuple[int, str]]:
    """The number of each request that did not extend the turn before it, and the part that it changed."""
    previous: list[Block] = []
    for number, request in enumerate(requests, 1):
        if request.prompt is None or request.exchange.kind != "turn":
            continue
        current = blocks(request.prompt)
        for index, (before, after) in enumerate(zip(previous, [*current, Block("", "")], strict=False)):
            has_grown = index == len(previous) - 1 and after.text.startswith(before.text)
            if before != after and not has_grown:
                yield number, before.part
                break
        previous = current
