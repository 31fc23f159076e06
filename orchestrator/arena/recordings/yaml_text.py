"""Writes JSON-like data as YAML that diffs well.

PyYAML's writer numbers its anchors, and folds a text with an emoji or a trailing space into one quoted
string. Either would turn a change to one line of a prompt into a change of many.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from arena.arenas.yaml_source import plain_scalar

# What YAML takes for a line break, or does not allow in a file.
_SPECIAL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLAIN = re.compile(r"[^\W_](?:[^:#\n\t]|:(?=\S)|(?<=\S)#)*(?<!\s)|/[\w/.-]*")
_PLAIN_IN_A_LINE = re.compile(r"[A-Za-z_][\w.-]*")
# Text to us, and something else to a reader of YAML 1.1.
_MISREAD = re.compile(r"(?i:y|n|yes|no|on|off)|\d[\w:.+ -]*")
_LONGEST_KEY = 200  # YAML has a limit for a key that is written in the usual way


@dataclass(eq=False)
class Shared:
    """A value that is written once, under an anchor, if it stands in several places."""

    value: Any
    name: str
    uses: int = 1
    is_written: bool = False


def lines_of(value: dict[str, Any] | list[Any], indent: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            if len(key) > _LONGEST_KEY:
                yield f"{indent}? {_scalar(key)}"
            yield from _entry(f"{indent}{'' if len(key) > _LONGEST_KEY else _scalar(key)}:", member, indent)
    else:
        for member in value:
            yield from _entry(f"{indent}-", member, indent)


def _entry(head: str, value: Any, indent: str) -> Iterator[str]:
    if isinstance(value, Shared):
        if value.is_written:
            yield f"{head} *{value.name}"
            return
        value.is_written = value.uses > 1
        head, value = f"{head} &{value.name}" if value.is_written else head, value.value
    if isinstance(value, str) and _fits_a_block(value):
        yield head + (" |2" if value[0].isspace() else " |") + ("" if value.endswith("\n") else "-")
        yield from (line and f"{indent}  {line}" for line in value.removesuffix("\n").split("\n"))
    elif not isinstance(value, dict | list):
        yield f"{head} {_scalar(value)}"
    elif (line := _in_a_line(value)) is not None:
        yield f"{head} {line}"
    elif head == f"{indent}-":  # its first line goes beside the dash
        first, *rest = lines_of(value, indent + "  ")
        yield from [head + first.removeprefix(f"{indent} "), *rest]
    else:
        yield from [head, *lines_of(value, indent + "  ")]


def _fits_a_block(text: str) -> bool:
    """Not one that ends in a blank line, which an editor would take off the end of a file."""
    return (
        "\n" in text
        and bool(text.removesuffix("\n").rpartition("\n")[2].strip())
        and not _SPECIAL.search(text)
    )


def _in_a_line(value: dict[str, Any] | list[Any]) -> str | None:
    """Only figures and single words, which nobody edits one by one."""
    members = value.values() if isinstance(value, dict) else value
    words = [*value] if isinstance(value, dict) else [each for each in value if isinstance(each, str)]
    kinds = (int, float, type(None)) if isinstance(value, dict) else (int, float, type(None), str)
    if not all(isinstance(each, kinds) for each in members) or not all(
        map(_PLAIN_IN_A_LINE.fullmatch, words)
    ):
        return None
    if isinstance(value, list):
        return f"[{', '.join(map(_scalar, value))}]"
    is_short = all(len(key) <= _LONGEST_KEY for key in value)
    return (
        "{" + ", ".join(f"{_scalar(key)}: {_scalar(each)}" for key, each in value.items()) + "}"
        if is_short
        else None
    )


def _scalar(value: object) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if _SPECIAL.search(value) or "\n" in value or "\t" in value:
        return _SPECIAL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    if _PLAIN.fullmatch(value) and isinstance(plain_scalar(value), str) and not _MISREAD.fullmatch(value):
        return value
    return "'" + value.replace("'", "''") + "'"
