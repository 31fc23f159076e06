"""Decodes request JSON, turning a wrong shape into a refusal that names the field."""

import re
from typing import TypeVar

import msgspec

from arena_gateway.conversation import Refusal

T = TypeVar("T")

_MISSING_FIELD = re.compile(r"missing required field `(.+)`")


def decode(decoder: msgspec.json.Decoder[T], data: bytes | msgspec.Raw, place: str = "") -> T:
    try:
        return decoder.decode(data)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        param = (place + path.rstrip("`")).lstrip(".")
        if missing := _MISSING_FIELD.search(problem):
            param = f"{param}.{missing[1]}".lstrip(".")
            message = f"Missing required parameter: '{param}'."
            raise Refusal(message, param=param, code="missing_required_parameter") from None
        code = "invalid_type" if ", got `" in problem else "invalid_value"
        raise Refusal(f"Invalid '{param or 'body'}': {problem}.", param=param or None, code=code) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal(f"The body of the request is not valid JSON: {error}") from None
