"""OpenAI Responses."""

from arena_gateway.protocols.openai_rules import (
    call_id,
    can_carry,
    error_headers,
    provider_error,
    render_error,
)
from arena_gateway.protocols.responses.reading import read_reply
from arena_gateway.protocols.responses.request import NAME, parse
from arena_gateway.protocols.responses.rules import validate
from arena_gateway.protocols.responses.writing import new_reply_id, render, stream

PATH = "/responses"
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
