"""What makes two requests the same request."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import msgspec

from arena_gateway.patience import bounded
from arena_gateway.protocols.reading import objects_at, text_at


def without_volatile(body: bytes, patterns: Iterable[str]) -> bytes:
    for pattern in patterns:
        with bounded(f"the volatile pattern {pattern!r}"):
            body = re.sub(pattern.encode(), b"<volatile>", body)
    return body


def canonical(body: bytes) -> bytes:
    """Spacing and the order of keys say nothing. Nor does the order in which a batch's calls finished."""
    try:
        request = msgspec.json.decode(body, type=dict[str, Any])
        for name in ("messages", "input"):
            _sort_results(request, name)
        for message in objects_at(request, "messages"):
            _sort_results(message, "content")
        return msgspec.json.encode(request, order="sorted")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return body


def _sort_results(holder: dict[str, Any], name: str) -> None:
    if isinstance(parts := holder.get(name), list):
        runs = groupby(parts, lambda part: bool(_call_answered(part)))
        holder[name] = [part for _, run in runs for part in sorted(run, key=_call_answered)]


def _call_answered(part: object) -> str:
    """The id of the call whose result this is, on any protocol."""
    if not isinstance(part, dict):
        return ""
    if part.get("type") == "function_call_output":
        return text_at(part, "call_id")
    return text_at(part, "tool_call_id") or text_at(part, "tool_use_id")
