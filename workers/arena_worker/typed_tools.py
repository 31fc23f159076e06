"""Tool functions annotated as their authors would write them, for frameworks that read type hints.

This needs pydantic, which each of those frameworks brings.
"""

import functools
import operator
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, create_model

from arena_worker.job import Job, ToolSpec
from arena_worker.tools import python_names, tool_function

_SIMPLE_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "null": type(None),
    "object": dict[str, Any],
}
_CONSTRAINTS = {
    "description": "description",
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "exclusiveMaximum": "lt",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minItems": "min_length",
    "maxItems": "max_length",
    "pattern": "pattern",
}


def typed_functions(job: Job) -> list[Callable[..., str]]:
    return [tool_function(job, spec, annotation) for spec in job.tools]


def needs_alias(spec: ToolSpec) -> bool:
    return any(name != own for name, own in python_names(spec.parameters).items())


def record_model(schema: dict[str, Any]) -> Any:
    """The pydantic model that a user would write for a structured answer."""
    return _model("record", schema)


def annotation(name: str, schema: dict[str, Any], required: bool = True, own_name: str | None = None) -> Any:
    hint = _type(name, schema)
    if not required and schema.get("default") is None:
        hint = hint | None
    settings = {setting: schema[keyword] for keyword, setting in _CONSTRAINTS.items() if keyword in schema}
    if own_name not in (None, name):
        settings["alias"] = name
    return Annotated[hint, Field(**settings)] if settings else hint


def _type(name: str, schema: dict[str, Any]) -> Any:
    match schema:
        case {"enum": list(values)}:
            return Literal[tuple(values)]
        case {"anyOf": list(options)} | {"oneOf": list(options)}:
            return functools.reduce(operator.or_, (annotation(name, option) for option in options))
        case {"type": list(kinds)}:
            return functools.reduce(operator.or_, (_type(name, schema | {"type": kind}) for kind in kinds))
        case {"type": "array"}:
            return list[annotation(name, schema.get("items", {}))]  # type: ignore[misc]
        case {"type": "object", "properties": dict(properties)} if properties:
            return _model(name, schema)
    return _SIMPLE_TYPES.get(schema.get("type", ""), Any)


def _model(name: str, schema: dict[str, Any]) -> Any:
    required, names = schema.get("required", []), python_names(schema)
    fields: dict[str, Any] = {
        names[key]: (
            annotation(key, part, key in required, names[key]),
            ... if key in required else part.get("default"),
        )
        for key, part in schema.get("properties", {}).items()
    }
    config = ConfigDict(extra="forbid") if schema.get("additionalProperties") is False else ConfigDict()
    return create_model(name.title().replace("_", ""), __config__=config, **fields)
