"""Estimates, offline, the tokens that a request's provider would bill.

A prompt's total holds its tools, its format and the text of each message, as the functions here count them.
"""

from typing import Protocol

from arena_gateway.billing.tokens import anthropic, openai
from arena_gateway.billing.tokens.tokenizer import count
from arena_gateway.conversation import Prompt, Reply

__all__ = ["count", "format_tokens", "prompt_tokens", "reply_tokens", "text_tokens", "tools_tokens"]


class _Rule(Protocol):
    def text_tokens(self, text: str) -> int: ...

    def prompt_tokens(self, prompt: Prompt) -> int: ...

    def tools_tokens(self, prompt: Prompt) -> int: ...

    def format_tokens(self, prompt: Prompt) -> int: ...

    def reply_tokens(self, reply: Reply) -> int: ...


_RULES: dict[str, _Rule] = {"chat": openai, "responses": openai, "messages": anthropic}


def text_tokens(prompt: Prompt, text: str) -> int:
    return _RULES[prompt.protocol].text_tokens(text)


def prompt_tokens(prompt: Prompt) -> int:
    return _RULES[prompt.protocol].prompt_tokens(prompt)


def tools_tokens(prompt: Prompt) -> int:
    return _RULES[prompt.protocol].tools_tokens(prompt)


def format_tokens(prompt: Prompt) -> int:
    return _RULES[prompt.protocol].format_tokens(prompt)


def reply_tokens(reply: Reply, prompt: Prompt) -> int:
    reasoning = text_tokens(prompt, reply.form.reasoning) if reply.form.reasoning else 0
    return _RULES[prompt.protocol].reply_tokens(reply) + reasoning
