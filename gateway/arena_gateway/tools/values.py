"""Compares values as JSON does: 1 is 1.0, but true is not 1, at any depth."""

from typing import Any


def same_json(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return len(one) == len(other) and has_values(one, other)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def has_values(given: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """`given` may have other keys too."""
    return all(name in given and same_json(given[name], wanted[name]) for name in wanted)
