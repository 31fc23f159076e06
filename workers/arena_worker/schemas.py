"""Writes a JSON Schema's definitions in place, for whatever cannot follow a $ref."""

import json
from typing import Any

DEFINITION = "x-definition"  # with `marked`, the name of the definition that stood here
RECURS = "x-recurs"  # and that it lies within itself, so that only its type is given

_SECTIONS = ("$defs", "definitions")
_OTHER_REFERENCES = ("$dynamicRef", "$recursiveRef")


def expanded(schema: dict[str, Any], marked: bool = False, most: int | None = None) -> dict[str, Any]:
    """Raises ValueError for a reference that cannot be followed, or past `most` characters."""
    return dict(_Expander(schema, marked, most).expand(schema))


def definition_of(root: dict[str, Any], reference: str) -> dict[str, Any]:
    section, _, name = reference.removeprefix("#/").partition("/")
    target = root if reference == "#" else root.get(section, {}).get(name) if section in _SECTIONS else None
    if not isinstance(target, dict):
        raise ValueError(f"the $ref {reference!r} must name one of the schema's own $defs")
    return target


class _Expander:
    def __init__(self, root: dict[str, Any], marked: bool, most: int | None) -> None:
        self._root, self._marked, self._most = root, marked, most
        self._size = 0
        self._within: list[str] = []
        self._grow(root)

    def expand(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.expand(child) for child in node]
        if not isinstance(node, dict):
            return node
        for keyword in _OTHER_REFERENCES:
            if isinstance(node.get(keyword), str):
                raise ValueError(f"{keyword} is not supported; use a $ref to one of the schema's own $defs")
        kept = (key for key in node if not (node is self._root and key in _SECTIONS))
        rest = {key: self.expand(node[key]) for key in kept}
        if not isinstance(node.get("$ref"), str):
            return rest
        return self._definition(rest.pop("$ref")) | rest

    def _definition(self, reference: str) -> dict[str, Any]:
        target = definition_of(self._root, reference)
        mark = {DEFINITION: reference.rpartition("/")[2].replace("#", "Root")} if self._marked else {}
        if reference in self._within:
            if all(
                "$ref" in definition_of(self._root, each)
                for each in self._within[self._within.index(reference) :]
            ):
                raise ValueError(f"the $ref {reference!r} leads only to itself")
            kind = {"type": target["type"]} if "type" in target else {}
            return kind | (mark | {RECURS: True} if self._marked else {})
        self._grow(target)
        self._within.append(reference)
        written: dict[str, Any] = self.expand(target)
        self._within.pop()
        return mark | written

    def _grow(self, part: dict[str, Any]) -> None:
        if self._most is not None:
            self._size += len(json.dumps(part, ensure_ascii=False))
            if self._size > self._most:
                raise ValueError(f"a schema may have up to {self._most:,} characters, $refs expanded")
