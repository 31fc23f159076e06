"""OpenAI's error envelope, and its rules on names and schemas."""

import re
from http import HTTPStatus
from typing import Any

import msgspec

from arena_gateway.conversation import ApiError, ErrorName
from arena_gateway.protocols.decoding import missing
from arena_gateway.protocols.schemas import TOOL_NAME, has_type, subschemas

# For Chat the specification says 64, but the API takes this many in a definition.
_LONGEST_TOOL_NAME = 128
_REASONING_MODEL = re.compile(r"(.*/)?(o\d|gpt-([5-9]|\d\d+(?!-turbo)))")


def is_reasoning_model(model: str) -> bool:
    return _REASONING_MODEL.match(model) is not None


def render_error(refusal: ApiError) -> bytes:
    return msgspec.json.encode({"error": error_object(refusal)})


def error_object(refusal: ApiError) -> dict[str, str | None]:
    if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
        kind = "tokens"
    else:
        kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    kind = refusal.type or kind
    return {"message": refusal.message, "type": kind, "param": refusal.param, "code": refusal.code}


def provider_error(status: int) -> ApiError:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        message = "Rate limit reached on tokens per minute. Please try again later."
        return ApiError(message, status=status, code="rate_limit_exceeded")
    if status >= 500:
        return ApiError("The server had an error while processing your request.", status=status)
    return ApiError("The request was rejected.", status=status)


def shared_error(name: ErrorName) -> ApiError:
    """The named errors but for an overflow, which each protocol words in its own way."""
    if name == "no_credit":
        message = "You exceeded your current quota, please check your plan and billing details."
        return ApiError(message, status=429, code="insufficient_quota", type="insufficient_quota")
    message = "Our servers are currently overloaded. Please try again later."
    return ApiError(message, status=503, code="server_is_overloaded", type="service_unavailable_error")


def check_pattern(text: str, pattern: re.Pattern[str], param: str) -> None:
    if not pattern.fullmatch(text):
        message = f"Invalid '{param}': it must match the pattern '^{pattern.pattern}$'."
        raise ApiError(message, param=param, code="invalid_value")


def check_length(text: str, longest: int, param: str) -> None:
    if len(text) > longest:
        message = (
            f"Invalid '{param}': string too long. It has {len(text)} characters, and may have {longest}."
        )
        raise ApiError(message, param=param, code="string_above_max_length")


def check_tool_name(name: str, param: str, longest: int = _LONGEST_TOOL_NAME) -> None:
    check_pattern(name, TOOL_NAME, param)
    check_length(name, longest, param)


def check_function(name: str, parameters: object, strict: bool, place: str) -> None:
    check_tool_name(name, f"{place}.name")
    if problem := _schema_problem(parameters, strict):
        message = f"Invalid schema for function '{name}': {problem}."
        raise ApiError(message, param=f"{place}.parameters", code="invalid_function_parameters")


def check_format(response_format: dict[str, Any] | None, param: str, code: str | None) -> None:
    if not (response_format and response_format.get("strict")):
        return
    if problem := _schema_problem(response_format.get("schema"), strict=True):
        raise ApiError(f"Invalid schema for response_format: {problem}.", param=param, code=code)


def _schema_problem(schema: object, strict: bool) -> str | None:
    for node in subschemas(schema):
        if has_type(node, "array") and "items" not in node:
            return "array schema missing items"
        if strict and has_type(node, "object"):
            if node.get("additionalProperties") is not False:
                return "'additionalProperties' must be supplied, and be false"
            properties, required = node.get("properties"), node.get("required")
            for name in properties if isinstance(properties, dict) else ():
                if not isinstance(required, list) or name not in required:
                    return f"'required' must list every property, and lacks '{name}'"
    return None


def check_arguments(arguments: object, param: str) -> None:
    if arguments is None:
        raise missing(param)
    if not isinstance(arguments, str):
        raise ApiError(f"Invalid type for '{param}': expected a string.", param=param, code="invalid_type")
