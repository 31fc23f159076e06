"""OpenAI Chat Completions."""

from arena_gateway.protocols.chat.reading import read_reply
from arena_gateway.protocols.chat.request import NAME, parse
from arena_gateway.protocols.chat.rules import check_reasoning, named_error, validate
from arena_gateway.protocols.chat.writing import new_reply_id, render, stream, stream_error, why_no_form
from arena_gateway.protocols.openai_rules import (
    REQUEST_ID_HEADER,
    call_id,
    error_headers,
    provider_error,
    render_error,
    request_id,
)

PATH = "/chat/completions"
DEFAULT_MODEL = "gpt-4.1-mini"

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
