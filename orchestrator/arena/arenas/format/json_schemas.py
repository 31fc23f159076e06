"""The JSON Schemas that users write. They may refer only to themselves, so nothing is fetched."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from pydantic import AfterValidator, ValidationInfo
from referencing import Registry
from referencing.exceptions import Unresolvable

from arena.arenas import limits
from arena_gateway.cpu_limit import bounded
from arena_worker.schemas import definition_of, expanded

STORED = "stored"  # the context in which a run's arenas are read


def check_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Returns it as written, but for a $ref at its top, where providers want the object itself."""
    try:
        _check_form(json.dumps(schema, ensure_ascii=False))
        limits.count_values(expanded(schema, most=limits.LARGEST_SCHEMA))
    except RecursionError:
        raise ValueError("the schema is nested too deeply") from None
    while "$ref" in schema:
        rest = dict(schema)
        schema = definition_of(schema, rest.pop("$ref")) | rest
    return schema


def unless_stored(check: Callable[[dict[str, Any]], dict[str, Any]]) -> AfterValidator:
    """Applies `check` to all but a stored schema, whose run has to open whatever today's rules are."""

    def validate(schema: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        return schema if info.context == STORED else check(schema)

    return AfterValidator(validate)


def validator_of(schema: dict[str, Any]) -> Draft202012Validator:
    return Draft202012Validator(schema, registry=Registry())  # the default one fetches references


def misfit(value: Any, validator: Validator) -> tuple[str, str] | None:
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
