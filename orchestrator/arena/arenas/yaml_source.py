"""Reads YAML as JSON-like data, and remembers where each value stood and how it was spelled.

It works from the parser's events, so a limit stops it early. PyYAML's own tree has no limits, and takes
several times the memory of the data.
"""

import base64
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from arena.arenas import limits
from arena.errors import InputError

Place = tuple[str | int, ...]


class Problem(NamedTuple):
    place: Place
    cause: str


# JSON's forms only. YAML 1.1 would make False of `no`, 8 of `010` and 750 of `12:30`.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,4298})")  # Python converts no longer one
_FLOAT = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BINARY = "tag:yaml.org,2002:binary"
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class SpelledFloat(float):
    """Keeps its spelling, for the places where `1.10` is meant as text."""

    spelling: str


class _Anchored(NamedTuple):
    """A value that aliases share, and what each of them adds to the file."""

    value: Any
    key: str | None  # how it reads as a key
    values: int
    characters: int
    levels: int


class YamlSource:
    def __init__(self, path: Path, binary: bool = False) -> None:
        """Tags mean nothing, so none runs code. With `binary`, the one for base64 gives bytes."""
        self._binary = binary
        self._path = path
        self._lines: dict[int, Any] = {}  # by the identity of a list or a mapping, the line of each entry
        self._anchors: dict[str, _Anchored | None] = {}  # None: it is still being read
        self._values = self._characters = self._deepest = 0
        self._events: Iterator[Any] = yaml.parse(limits.read_bytes(path), yaml.CBaseLoader)
        try:
            self.data = self._document()
        except yaml.MarkedYAMLError as error:
            line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
            context = (
                f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
            )
            raise InputError(f"{path}{line}: not valid YAML: {error.problem}{context}") from None
        except yaml.reader.ReaderError as error:
            raise InputError(f"{path}: {error.reason} at byte {error.position}; save it as UTF-8") from None
        except UnicodeDecodeError:
            raise InputError(f"{path}: not valid YAML: a %-escape in a tag is not UTF-8") from None

    def locate(self, place: Place) -> str:
        """File, line and path of the value at `place`, or of the nearest one around it."""
        value, line, path = self.data, self._first_line, ""
        for part in place:
            if isinstance(value, list) and isinstance(part, int) and part < len(value):
                path += f"[{part}]"
            elif isinstance(value, dict) and part in self._lines[id(value)]:
                path += f".{part}"
            else:
                continue
            line, value = self._lines[id(value)][part], value[part]
        return f"{self._path}:{line + 1}" + (f": {path.lstrip('.')}" if path else "")

    def _document(self) -> Any:
        next(self._events)  # the stream's start
        if isinstance(next(self._events), yaml.StreamEndEvent):
            raise InputError(f"{self._path}: the file is empty")
        first = next(self._events)
        self._first_line = first.start_mark.line
        data = self._value(first, 0)
        _, following = next(self._events), next(self._events)
        if not isinstance(following, yaml.StreamEndEvent):
            raise self._error(following, "a second document starts here, and a file may hold only one")
        return data

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            anchored = self._anchored(event)
            self._count(event, anchored.values, anchored.characters, depth + anchored.levels)
            return anchored.value
        if event.anchor is None:
            return self._written(event, depth)
        if event.anchor in self._anchors:
            raise self._error(event, f"the anchor &{event.anchor} is given twice")
        self._anchors[event.anchor] = None
        values, characters, deepest, self._deepest = self._values, self._characters, self._deepest, depth
        value = self._written(event, depth)
        size = self._values - values, self._characters - characters, self._deepest - depth
        self._anchors[event.anchor] = _Anchored(value, getattr(event, "value", None), *size)
        self._deepest = max(deepest, self._deepest)
        return value

    def _anchored(self, alias: yaml.AliasEvent) -> _Anchored:
        if alias.anchor not in self._anchors:
            raise self._error(alias, f"no anchor &{alias.anchor} comes before this; quote a text with a *")
        if anchored := self._anchors[alias.anchor]:
            return anchored
        raise self._error(alias, "an alias holds itself")

    def _written(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value), depth)
            if self._binary and event.tag == _BINARY:
                return self._decoded(event)
            return event.value if event.style else plain_scalar(event.value)
        self._count(event, 1, 0, depth + 1)
        is_mapping = isinstance(event, yaml.MappingStartEvent)
        value, lines = self._mapping(event, depth + 1) if is_mapping else self._sequence(depth + 1)
        self._lines[id(value)] = lines
        return value

    def _decoded(self, event: yaml.ScalarEvent) -> bytes:
        try:
            return base64.b64decode(event.value)
        except ValueError:
            raise self._error(event, "this !!binary is not base64") from None

    def _sequence(self, depth: int) -> tuple[list[Any], list[int]]:
        values, lines = [], []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            lines.append(event.start_mark.line)
            values.append(self._value(event, depth))
        return values, lines

    def _mapping(self, start: yaml.Event, depth: int) -> tuple[dict[str, Any], dict[str, int]]:
        mapping: dict[str, Any] = {}
        lines: dict[str, int] = {}
        merged: list[Any] = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if (key := self._key(event, depth)) in lines:
                raise self._error(event, f"the key {key!r} is given twice")
            lines[key], mapping[key] = event.start_mark.line, self._value(next(self._events), depth)
            if key == "<<" and not getattr(event, "style", None):
                merged = mapping[key] if isinstance(mapping[key], list) else [mapping[key]]
                del mapping[key], lines[key]
        if not all(isinstance(base, dict) for base in merged):
            raise self._error(start, "<< takes a mapping, or a list of mappings")
        if merged:  # the earlier one wins
            mapping = {key: value for base in [*reversed(merged), mapping] for key, value in base.items()}
        return mapping, lines

    def _key(self, event: Any, depth: int) -> str:
        key = (
            self._anchored(event).key if isinstance(event, yaml.AliasEvent) else getattr(event, "value", None)
        )
        if key is None:
            raise self._error(event, "a key must be text; quote a value that starts with { or [")
        if event.anchor is None:
            self._characters += len(key)
        else:
            self._value(event, depth)
        return key

    def _count(self, at: yaml.Event, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        if depth > self._deepest:
            self._deepest = depth
        if depth > limits.DEEPEST_NESTING:
            raise self._error(at, limits.TOO_DEEP)
        if self._values > limits.MOST_VALUES or self._characters > limits.MOST_CHARACTERS:
            most = f"{limits.MOST_VALUES:,} values or {limits.MOST_CHARACTERS:,} characters"
            raise self._error(at, f"with its aliases expanded, the file holds more than {most}")

    def _error(self, at: yaml.Event, cause: str) -> InputError:
        assert at.start_mark
        return InputError(f"{self._path}:{at.start_mark.line + 1}: {cause}")


def plain_scalar(text: str) -> Any:
    """What a text means when it has no quotes."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and math.isfinite(number := SpelledFloat(text)):
        number.spelling = text
        return number
    return text
