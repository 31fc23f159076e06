"""Estimates, offline, the tokens that a request's provider would bill, by the rule of its protocol."""

from arena_gateway.conversation import Prompt, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.tokens.tokenizer import count

__all__ = ["count", "format_tokens", "prompt_tokens", "reply_tokens", "text_tokens", "tools_tokens"]


def text_tokens(prompt: Prompt, text: str) -> int:
    return PROTOCOLS[prompt.protocol].tokens.text_tokens(text)


def prompt_tokens(prompt: Prompt) -> int:
    return PROTOCOLS[prompt.protocol].tokens.prompt_tokens(prompt)


def tools_tokens(prompt: Prompt) -> int:
    return PROTOCOLS[prompt.protocol].tokens.tools_tokens(prompt)


def format_tokens(prompt: Prompt) -> int:
    return PROTOCOLS[prompt.protocol].tokens.format_tokens(prompt)


def reply_tokens(reply: Reply, prompt: Prompt) -> int:
    reasoning = text_tokens(prompt, reply.quirks.reasoning) if reply.quirks.reasoning else 0
    return PROTOCOLS[prompt.protocol].tokens.reply_tokens(reply) + reasoning
