"""What OpenAI's protocols share: the error envelope, and the rules on tool names and strict schemas."""

import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import msgspec

from arena_gateway.conversation import Refusal

TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]+")


def render_error(refusal: Refusal) -> bytes:
    if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
        kind = "tokens"
    else:
        kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    error = {"message": refusal.message, "type": kind, "param": refusal.param, "code": refusal.code}
    return msgspec.json.encode({"error": error})


def provider_error(status: int) -> Refusal:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        message = "Rate limit reached on tokens per minute. Please try again later."
        return Refusal(message, status=status, code="rate_limit_exceeded")
    if status >= 500:
        return Refusal("The server had an error while processing your request.", status=status)
    return Refusal("The request was rejected.", status=status)


def check_tool_name(name: str, param: str) -> None:
    if not TOOL_NAME.fullmatch(name):
        message = f"Invalid '{param}': it must match the pattern '^{TOOL_NAME.pattern}$'."
        raise Refusal(message, param=param, code="invalid_value")


def check_strict_schema(schema: object, subject: str, param: str, code: str | None) -> None:
    for node in _object_schemas(schema):
        properties, required = node.get("properties"), node.get("required")
        names = list(properties) if isinstance(properties, dict) else []
        optional = [name for name in names if not isinstance(required, list) or name not in required]
        if node.get("additionalProperties") is not False:
            problem = "'additionalProperties' must be supplied, and be false"
        elif optional:
            problem = f"'required' must list every property, and lacks '{optional[0]}'"
        else:
            continue
        raise Refusal(f"Invalid schema for {subject}: {problem}.", param=param, code=code)


def _object_schemas(root: object) -> Iterator[dict[str, Any]]:
    pending = [root]
    while pending:
        node = pending.pop()
        if not isinstance(node, dict):
            continue
        kind = node.get("type")
        if kind == "object" or (isinstance(kind, list) and "object" in kind):
            yield node
        pending.append(node.get("items"))
        for keyword in ("properties", "$defs", "definitions", "anyOf"):
            children = node.get(keyword)
            if isinstance(children, dict | list):
                pending.extend(children.values() if isinstance(children, dict) else children)
