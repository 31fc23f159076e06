"""The JSON Schemas that users write. They leave here with no reference, and nothing is fetched."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from pydantic import AfterValidator, ValidationInfo
from referencing import Registry
from referencing.exceptions import Unresolvable

from arena.arenas import limits
from arena_gateway.cpu_limit import bounded

STORED = "stored"  # the context in which a run's arenas are read
_OTHER_REFERENCES = ("$dynamicRef", "$recursiveRef")


def check_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Checks a schema, and writes its definitions in place, since adapters build types from it."""
    text = json.dumps(schema, ensure_ascii=False)
    inliner = _Inliner(schema, len(text))
    try:
        _check_form(text)
        inlined = inliner.inline(schema)
    except RecursionError:
        raise ValueError("the schema is nested too deeply") from None
    limits.count_values(inlined)
    return dict(inlined)


def unless_stored(check: Callable[[dict[str, Any]], dict[str, Any]]) -> AfterValidator:
    """Applies `check` to all but a stored schema, whose run has to open whatever today's rules are."""

    def validate(schema: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        return schema if info.context == STORED else check(schema)

    return AfterValidator(validate)


def validator_of(schema: dict[str, Any]) -> Draft202012Validator:
    return Draft202012Validator(schema, registry=Registry())  # the default one fetches references


def misfit(value: object, validator: Draft202012Validator) -> tuple[str, str] | None:
    """Where a value fails its schema, and why."""
    try:
        with bounded("a JSON Schema"):
            error = best_match(validator.iter_errors(value))
    except Unresolvable:
        return "$", "its schema has a reference that is not followed"
    except RecursionError:
        return "$", "it is nested too deeply"
    except (ArithmeticError, ValueError):  # multipleOf, with NaN or a number too large for a float
        return "$", "it holds a number that cannot be checked"
    return (error.json_path, error.message) if error else None


@lru_cache(maxsize=256)
def _check_form(text: str) -> None:
    """Checks a schema's form. It is cached, since it is slow and items repeat their tools."""
    try:
        Draft202012Validator.check_schema(json.loads(text))
    except SchemaError as error:
        raise ValueError(f"not a JSON Schema, at {error.json_path}: {error.message}") from None
    except OverflowError as error:
        raise ValueError(f"a pattern is not a regular expression: {error}") from None


class _Inliner:
    def __init__(self, root: dict[str, Any], size: int) -> None:
        self._root = root
        self._size = 0
        self._known: dict[str, tuple[dict[str, Any], int] | None] = {}  # None: it is being written
        self._grow(size)

    def inline(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.inline(child) for child in node]
        if not isinstance(node, dict):
            return node
        for keyword in _OTHER_REFERENCES:
            if isinstance(node.get(keyword), str):
                raise ValueError(f"{keyword} is not supported; use a $ref to one of the schema's own $defs")
        rest = {
            key: self.inline(value)
            for key, value in node.items()
            if not (node is self._root and key in ("$defs", "definitions"))
        }
        if not isinstance(node.get("$ref"), str):
            return rest
        return self._definition(rest.pop("$ref")) | rest

    def _definition(self, reference: str) -> dict[str, Any]:
        if known := self._known.get(reference):
            self._grow(known[1])
            return known[0]
        section, _, name = reference.removeprefix("#/").partition("/")
        target = self._root.get(section, {}).get(name) if section in ("$defs", "definitions") else None
        if not isinstance(target, dict) or reference in self._known:
            raise ValueError(f"the $ref {reference!r} must name one of the schema's own $defs, and not recur")
        self._known[reference], before = None, self._size
        self._grow(len(json.dumps(target, ensure_ascii=False)))
        inlined: dict[str, Any] = self.inline(target)
        self._known[reference] = inlined, self._size - before
        return inlined

    def _grow(self, characters: int) -> None:
        self._size += characters
        if self._size > limits.LARGEST_SCHEMA:
            raise ValueError(f"a schema may have up to {limits.LARGEST_SCHEMA:,} characters, $refs expanded")
