"""Anthropic Messages."""

from arena_gateway.protocols.messages.errors import (
    REQUEST_ID_HEADER,
    error_headers,
    named_error,
    provider_error,
    render_error,
    request_id,
)
from arena_gateway.protocols.messages.reading import read_reply
from arena_gateway.protocols.messages.request import NAME, parse
from arena_gateway.protocols.messages.rules import check_reasoning, validate
from arena_gateway.protocols.messages.writing import (
    call_id,
    new_reply_id,
    render,
    stream,
    stream_error,
    why_no_form,
)

PATH = "/messages"
DEFAULT_MODEL = "claude-sonnet-4-5"

__all__ = [
    "DEFAULT_MODEL",
    "NAME",
    "PATH",
    "REQUEST_ID_HEADER",
    "call_id",
    "check_reasoning",
    "error_headers",
    "named_error",
    "new_reply_id",
    "parse",
    "provider_error",
    "read_reply",
    "render",
    "render_error",
    "request_id",
    "stream",
    "stream_error",
    "validate",
    "why_no_form",
]
