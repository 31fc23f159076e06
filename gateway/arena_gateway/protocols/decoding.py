"""Decodes request JSON, turning a wrong shape into a refusal that names the field."""

import re
from typing import Any, TypeVar

import msgspec

from arena_gateway.conversation import Refusal

T = TypeVar("T")

_MISSING_FIELD = re.compile(r"missing required field `(.+)`")


def decode(decoder: msgspec.json.Decoder[T], data: bytes | msgspec.Raw, place: str = "") -> T:
    try:
        return decoder.decode(data)
    except msgspec.ValidationError as error:
        raise _refusal(error, place) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal(f"The body of the request is not valid JSON: {error}") from None


def check_limits(request: msgspec.Struct, limits: type[msgspec.Struct]) -> None:
    """Holds a leniently decoded request to the narrower types that `limits` gives its fields."""
    try:
        msgspec.convert(request, limits, from_attributes=True)
    except msgspec.ValidationError as error:
        raise _refusal(error, "") from None


def settings_of(request: msgspec.Struct, kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The fields of `kind` that the request sets."""
    return {name: value for name in kind.__struct_fields__ if (value := getattr(request, name)) is not None}


def missing(param: str) -> Refusal:
    return Refusal(f"Missing required parameter: '{param}'.", param=param, code="missing_required_parameter")


def _refusal(error: msgspec.ValidationError, place: str) -> Refusal:
    problem, _, path = str(error).partition(" - at `$")
    param = (place + path.rstrip("`")).lstrip(".")
    if field := _MISSING_FIELD.search(problem):
        return missing(f"{param}.{field[1]}".lstrip("."))
    code = "invalid_type" if ", got `" in problem else "invalid_value"
    return Refusal(f"Invalid '{param or 'body'}': {problem}.", param=param or None, code=code)
