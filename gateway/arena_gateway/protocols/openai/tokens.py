"""Estimates the tokens that OpenAI bills.

A provider does not count the request's JSON. It counts a prompt made from it, in which tools are
TypeScript-like declarations. The constants are the framing around those texts.
"""

from typing import Any

import msgspec

from arena_gateway.conversation import Call, Prompt, Reply, Tool, compact_json
from arena_gateway.protocols.openai.rules import is_reasoning_model
from arena_gateway.tokens.tokenizer import count, remembered
from arena_gateway.tokens.tool_text import declare_tools

_PER_MESSAGE = 4
_REPLY_PRIMING = 3
_PER_CALL = 5
# Several calls in one turn travel inside one call to a wrapper tool.
_PER_BATCH = 6
_PER_BATCHED_CALL = 6
# Reasoning models frame turns differently.
_REASONING_PER_CALL = 6


class OpenAITokens(msgspec.Struct, frozen=True):
    tool_guide: int = 0  # the tokens in which a reasoning model is told how to use tools

    def text_tokens(self, text: str) -> int:
        return count(text)

    def prompt_tokens(self, prompt: Prompt) -> int:
        reasons = is_reasoning_model(prompt.model)
        total = _REPLY_PRIMING - reasons + self.tools_tokens(prompt) + self.format_tokens(prompt)
        for message in prompt.messages:
            total += _PER_MESSAGE + count(message.text)
            if message.calls:
                # The header of a call's result names the tool again.
                total += _calls_tokens(message.calls) + sum(count(call.name) for call in message.calls)
                total += reasons * _REASONING_PER_CALL
        return total

    def tools_tokens(self, prompt: Prompt) -> int:
        if not (tools := prompt.shown_tools):
            return 0
        guide = self.tool_guide if is_reasoning_model(prompt.model) else 0
        return _declarations_tokens(msgspec.json.encode(tools)) + guide + _own_system_message(prompt)

    def format_tokens(self, prompt: Prompt) -> int:
        response_format = prompt.response_format
        if not response_format or "schema" not in response_format:
            return 0
        schema = compact_json(_without_constraints(response_format["schema"]))
        section = count(f"# Response Formats\n\n## {response_format.get('name', '')}\n\n{schema}")
        return section + (0 if prompt.shown_tools else _own_system_message(prompt))

    def reply_tokens(self, reply: Reply) -> int:
        return count(reply.text or "") + (_calls_tokens(reply.calls) + _REPLY_PRIMING if reply.calls else 0)


@remembered
def _declarations_tokens(tools: bytes) -> int:
    return count(declare_tools(msgspec.json.decode(tools, type=list[Tool]))) - 2


def _own_system_message(prompt: Prompt) -> int:
    """Tools and formats join the system message, and need one of their own where there is none."""
    return 0 if prompt.messages and prompt.messages[0].role == "system" else _PER_MESSAGE


def _calls_tokens(calls: list[Call]) -> int:
    total = sum(_PER_CALL + count(call.name) + count(call.arguments) for call in calls)
    return total + (_PER_BATCH + _PER_BATCHED_CALL * len(calls) if len(calls) > 1 else 0)


def _without_constraints(schema: Any) -> Any:
    """The decoder enforces these, so the model is not shown them."""
    if not isinstance(schema, dict):
        return schema
    hidden = ("required", "additionalProperties")
    return {key: _without_constraints(value) for key, value in schema.items() if key not in hidden}
