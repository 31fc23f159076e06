"""What OpenAI's protocols share: the error envelope, and the rules on tool names and strict schemas."""

import re
from http import HTTPStatus

import msgspec

from arena_gateway.conversation import ErrorName, Refusal
from arena_gateway.protocols import ids
from arena_gateway.protocols.decoding import missing
from arena_gateway.protocols.schemas import is_object, subschemas

TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]+")


def render_error(refusal: Refusal) -> bytes:
    return msgspec.json.encode({"error": error_object(refusal)})


def error_object(refusal: Refusal) -> dict[str, str | None]:
    if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
        kind = "tokens"
    else:
        kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    kind = refusal.type or kind
    return {"message": refusal.message, "type": kind, "param": refusal.param, "code": refusal.code}


def provider_error(status: int) -> Refusal:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        message = "Rate limit reached on tokens per minute. Please try again later."
        return Refusal(message, status=status, code="rate_limit_exceeded")
    if status >= 500:
        return Refusal("The server had an error while processing your request.", status=status)
    return Refusal("The request was rejected.", status=status)


def shared_error(name: ErrorName) -> Refusal:
    """The named errors but for an overflow, which each protocol words in its own way."""
    if name == "no_credit":
        message = "You exceeded your current quota, please check your plan and billing details."
        return Refusal(message, status=429, code="insufficient_quota", type="insufficient_quota")
    message = "Our servers are currently overloaded. Please try again later."
    return Refusal(message, status=503, code="server_is_overloaded", type="service_unavailable_error")


def error_headers(status: int) -> dict[str, str]:
    return {}


def check_tool_name(name: str, param: str) -> None:
    if not TOOL_NAME.fullmatch(name):
        message = f"Invalid '{param}': it must match the pattern '^{TOOL_NAME.pattern}$'."
        raise Refusal(message, param=param, code="invalid_value")


def check_strict_schema(schema: object, subject: str, param: str, code: str | None) -> None:
    for node in filter(is_object, subschemas(schema)):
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


def call_id(digest: bytes) -> str:
    return f"call_{ids.letters(digest, 24)}"


def check_arguments(arguments: object, param: str) -> None:
    if arguments is None:
        raise missing(param)
    if not isinstance(arguments, str):
        raise Refusal(f"Invalid type for '{param}': expected a string.", param=param, code="invalid_type")
