"""What makes two requests the same request."""

import contextlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
import regex

from arena_gateway.cpu_limit import LONGEST_MATCH, TooSlow
from arena_gateway.protocols import Route

VOLATILE = "<volatile>"

_request = msgspec.json.Decoder(dict[str, Any])
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def without_volatile(body: bytes, patterns: Sequence[str]) -> bytes:
    """Masks what the patterns match in each text of the request. No match reaches past its own text."""
    with contextlib.suppress(*_UNREADABLE):
        return msgspec.json.encode(_masked(_request.decode(body), tuple(patterns))) if patterns else body
    return body


def canonical(body: bytes, volatile: Sequence[str] = (), route: Route | None = None, path: str = "") -> bytes:
    """The JSON without what says nothing: spacing, the order of keys, and whatever else its route knows."""
    try:
        request = _masked(_request.decode(body), tuple(volatile)) if volatile else _request.decode(body)
        return msgspec.json.encode(
            route.form_for_matching(request, path) if route else request, order="sorted"
        )
    except _UNREADABLE:
        return body


def _masked(value: Any, patterns: tuple[str, ...]) -> Any:
    if isinstance(value, dict):
        return {
            name: VOLATILE if _is_volatile_field(name, part, patterns) else _masked(part, patterns)
            for name, part in value.items()
        }
    if isinstance(value, list):
        return [_masked(part, patterns) for part in value]
    if isinstance(value, str):
        for pattern in patterns:
            try:
                value = _compiled(pattern).sub(VOLATILE, value, timeout=LONGEST_MATCH)
            except TimeoutError:
                raise TooSlow(f"the volatile pattern {pattern!r}") from None
    return value


def _is_volatile_field(name: str, value: object, patterns: tuple[str, ...]) -> bool:
    """A pattern such as `"seed": \\d+` names a whole field, with or without the space."""
    naming = [pattern for pattern in patterns if pattern.startswith((f'"{name}"', f'{name}"'))]
    if not naming or isinstance(value, dict | list):
        return False
    written = msgspec.json.encode(value).decode()
    forms = [f'{quote}{name}":{space}{written}' for quote in ('"', "") for space in ("", " ")]
    forms += [form.removesuffix('"') for form in forms]
    try:
        return any(
            _compiled(each).fullmatch(form, timeout=LONGEST_MATCH) for each in naming for form in forms
        )
    except TimeoutError:
        raise TooSlow(f"the volatile pattern for {name!r}") from None


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern)  # unlike `re`, it has a time limit that works in any thread
