"""OpenAI Chat Completions."""

from arena_gateway.protocols.chat.reading import read_reply
from arena_gateway.protocols.chat.request import NAME, parse
from arena_gateway.protocols.chat.rules import validate
from arena_gateway.protocols.chat.writing import new_reply_id, render, stream
from arena_gateway.protocols.openai_rules import (
    call_id,
    can_carry,
    error_headers,
    provider_error,
    render_error,
)

PATH = "/chat/completions"
DEFAULT_MODEL = "gpt-4.1-mini"

__all__ = [
    "DEFAULT_MODEL",
    "NAME",
    "PATH",
    "call_id",
    "can_carry",
    "error_headers",
    "new_reply_id",
    "parse",
    "provider_error",
    "read_reply",
    "render",
    "render_error",
    "stream",
    "validate",
]
