"""Decodes request JSON, turning a wrong shape into a refusal that names the field."""

import re
from itertools import accumulate
from typing import Any, TypeVar

import msgspec

from arena_gateway.conversation import ApiError

T = TypeVar("T")

DEEPEST_NESTING = 200

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # as signed bytes: one level in, or one out
_UNMARKED = bytes(set(range(256)) - set(b'[{]}"'))
_MISSING_FIELD = re.compile(r"missing required field `(.+)`")


def decode(decoder: msgspec.json.Decoder[T], data: bytes | msgspec.Raw, place: str = "") -> T:
    try:
        return decoder.decode(data)
    except msgspec.ValidationError as error:
        raise _refusal(error, place) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ApiError(f"The body of the request is not valid JSON: {error}") from None


def decode_request(decoder: msgspec.json.Decoder[T], body: bytes) -> T:
    """Also holds the parts that the decoder skips to being text, and not too deep to walk."""
    request = decode(decoder, body)
    try:
        if not body.isascii():
            body.decode()
    except UnicodeDecodeError as error:
        raise ApiError(f"The body of the request is not valid JSON: {error}") from None
    openings = len(body) - len(body.replace(b"{", b"").replace(b"[", b""))  # far quicker than `count`
    if openings > DEEPEST_NESTING and _depth(body) > DEEPEST_NESTING:
        raise ApiError(f"The body of the request is nested more than {DEEPEST_NESTING} levels deep.")
    return request


def _depth(valid_json: bytes) -> int:
    marks = valid_json.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_STEPS, _UNMARKED)
    outside_strings = b"".join(marks.split(b'"')[::2])
    return max(accumulate(memoryview(outside_strings).cast("b")), default=0)


def check_limits(request: msgspec.Struct, limits: type[msgspec.Struct]) -> None:
    """Holds a leniently decoded request to the narrower types that `limits` gives its fields."""
    try:
        msgspec.convert(request, limits, from_attributes=True)
    except msgspec.ValidationError as error:
        raise _refusal(error, "") from None


def settings_of(request: msgspec.Struct, kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The fields of `kind` that the request sets."""
    return {name: value for name in kind.__struct_fields__ if (value := getattr(request, name)) is not None}


def missing(param: str) -> ApiError:
    return ApiError(f"Missing required parameter: '{param}'.", param=param, code="missing_required_parameter")


def _refusal(error: msgspec.ValidationError, place: str) -> ApiError:
    problem, _, path = str(error).partition(" - at `$")
    param = (place + path.rstrip("`")).lstrip(".")
    if field := _MISSING_FIELD.search(problem):
        return missing(f"{param}.{field[1]}".lstrip("."))
    code = "invalid_type" if ", got `" in problem else "invalid_value"
    return ApiError(f"Invalid '{param or 'body'}': {problem}.", param=param or None, code=code)
