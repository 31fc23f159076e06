"""Anthropic Messages."""

from arena_gateway.protocols.messages.errors import error_headers, provider_error, render_error
from arena_gateway.protocols.messages.reading import read_reply
from arena_gateway.protocols.messages.request import NAME, parse
from arena_gateway.protocols.messages.rules import validate
from arena_gateway.protocols.messages.writing import call_id, can_carry, new_reply_id, render, stream

PATH = "/messages"
DEFAULT_MODEL = "claude-sonnet-4-5"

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
