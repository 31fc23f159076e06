"""How much of a request repeats the start of an earlier one, which is what a provider's cache can serve."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from arena.transcript.requests import Request
from arena_gateway.billing import tokens
from arena_gateway.conversation import Prompt
from arena_gateway.tokens.tool_text import declare_tools


class Block(NamedTuple):
    part: str
    text: str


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


def shared_share(earlier: Prompt, later: Prompt) -> float:
    """The share of the later prompt's text that the earlier one starts with too."""
    own, shared = blocks(later), 0
    for before, after in zip(blocks(earlier), own, strict=False):
        if before.part == after.part:
            shared += tokens.count(_common_start(before.text, after.text))
        if before != after:
            break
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
