"""Reads YAML as JSON-like data, and remembers where each value stood and how it was spelled."""

import math
import re
from pathlib import Path
from typing import Any

import yaml

from arena.errors import InputError

LARGEST_FILE = 64 * 2**20
MOST_VALUES = 5_000_000  # once aliases are expanded
DEEPEST_NESTING = 64

Place = tuple[str | int, ...]

# JSON's forms only. YAML 1.1 would make False of `no`, 8 of `010` and 750 of `12:30`.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class SpelledFloat(float):
    """Keeps its spelling, for the places where `1.10` is meant as text."""

    spelling: str


class YamlSource:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._sizes: dict[int, int] = {}
        try:
            if path.stat().st_size > LARGEST_FILE:
                raise InputError(f"{path}: the file is larger than {LARGEST_FILE // 2**20} MiB")
            content = path.read_bytes()
            self._refuse_deep_nesting(content)
            root = yaml.compose(content, yaml.CBaseLoader)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except yaml.MarkedYAMLError as error:
            line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
            context = (
                f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
            )
            raise InputError(f"{path}{line}: not valid YAML: {error.problem}{context}") from None
        except yaml.reader.ReaderError as error:
            raise InputError(f"{path}: {error.reason} at byte {error.position}; save it as UTF-8") from None
        if root is None:
            raise InputError(f"{path}: the file is empty")
        self._root: yaml.Node = root
        if self._expanded_size(root, 0) > MOST_VALUES:
            raise InputError(f"{path}: with its aliases expanded, it holds more than {MOST_VALUES:,} values")
        self.data = self._value(root)

    def locate(self, place: Place) -> str:
        """File, line and path of the value at `place`, or of the nearest one around it."""
        node, line, path = self._root, self._root.start_mark.line, ""
        for part in place:
            if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
                node = node.value[part]
                line, path = node.start_mark.line, f"{path}[{part}]"
            elif isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == part:
                        node, line, path = value, key.start_mark.line, f"{path}.{part}"
        return f"{self._path}:{line + 1}" + (f": {path.lstrip('.')}" if path else "")

    def _refuse_deep_nesting(self, content: bytes) -> None:
        """The C composer recurses without a check, so this runs before it."""
        depth = 0
        for event in yaml.parse(content, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST_NESTING:
                raise self._error(event, f"nested more than {DEEPEST_NESTING} deep")

    def _expanded_size(self, node: yaml.Node, depth: int) -> int:
        if isinstance(node, yaml.ScalarNode):
            return 1
        if depth > DEEPEST_NESTING:
            raise self._error(node, f"an alias holds itself, or nests more than {DEEPEST_NESTING} deep")
        if id(node) not in self._sizes:
            is_mapping = isinstance(node, yaml.MappingNode)
            children = [value for _, value in node.value] if is_mapping else node.value
            self._sizes[id(node)] = 1 + sum(self._expanded_size(child, depth + 1) for child in children)
        return self._sizes[id(node)]

    def _value(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.SequenceNode):
            return [self._value(child) for child in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node)
        assert isinstance(node, yaml.ScalarNode)
        return node.value if node.style else _plain_scalar(node.value)

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be text; quote a value that starts with { or [")
            if key.value in mapping:
                raise self._error(key, f"the key {key.value!r} is given twice")
            mapping[key.value] = self._value(value)
        merged = mapping.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self._error(node, "<< takes a mapping, or a list of mappings")
            mapping = base | mapping
        return mapping

    def _error(self, at: yaml.Node | yaml.Event, cause: str) -> InputError:
        assert at.start_mark
        return InputError(f"{self._path}:{at.start_mark.line + 1}: {cause}")


def _plain_scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and math.isfinite(number := SpelledFloat(text)):
        number.spelling = text
        return number
    return text
