"""Tool functions annotated as their authors would write them, for frameworks that read type hints.

This needs pydantic, which each of those frameworks brings.
"""

import functools
import json
import keyword
import math
import re
from collections.abc import Callable
from typing import Annotated, Any, ForwardRef, Literal, Optional, Union

from pydantic import ConfigDict, Field, TypeAdapter, create_model
from pydantic_core import SchemaError

from arena_worker.job import Job, ToolSpec
from arena_worker.schemas import DEFINITION, RECURS, expanded
from arena_worker.tools import python_names, tool_function

_SIMPLE_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "null": type(None),
    "object": dict[str, Any],
}
_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
# JSON Schema ignores a keyword that is meant for another type, where pydantic raises.
_CONSTRAINTS = {
    "integer": _BOUNDS,
    "number": _BOUNDS,
    "string": {"minLength": "min_length", "maxLength": "max_length", "pattern": "pattern"},
    "array": {"minItems": "min_length", "maxItems": "max_length"},
}


def typed_functions(job: Job) -> list[Callable[..., str]]:
    return [tool_function(job, spec, annotation) for spec in job.tools]


def needs_alias(spec: ToolSpec) -> bool:
    return any(name != own for name, own in python_names(spec.parameters).items())


def record_model(schema: dict[str, Any]) -> Any:
    """The pydantic model that a user would write for a structured answer."""
    return _model("record", expanded(schema, marked=True))


def annotation(name: str, schema: Any, required: bool = True, own_name: str | None = None) -> Any:
    schema = _flattened(schema)
    hint = _type(name, schema)
    if not required and schema.get("default") is None:
        hint = Optional[hint]  # noqa: UP045 (a forward reference has no | before Python 3.14)
    settings = {"description": schema["description"]} if "description" in schema else {}
    settings |= _constraints(schema)
    if own_name not in (None, name):
        settings["alias"] = name
    return Annotated[hint, Field(**settings)] if settings else hint


def _flattened(schema: Any) -> dict[str, Any]:
    """As an object, with the parts of an `allOf` merged in."""
    if not isinstance(schema, dict):  # true, or false
        return {}
    merged: dict[str, Any] = {}
    for part in [*map(_flattened, schema.get("allOf", [])), schema]:
        properties = merged.get("properties", {}) | part.get("properties", {})
        required = [*merged.get("required", []), *part.get("required", [])]
        merged |= part | {"properties": properties, "required": required}
    return {key: value for key, value in merged.items() if key != "allOf"}


def _constraints(schema: dict[str, Any]) -> dict[str, Any]:
    if "enum" in schema or "const" in schema or not isinstance(schema.get("type"), str):
        return {}
    known = _CONSTRAINTS.get(schema["type"], {})
    settings = {setting: schema[key] for key, setting in known.items() if key in schema}
    if schema["type"] == "integer":  # pydantic takes only a whole bound for one
        rounding = {"ge": math.ceil, "gt": math.floor, "le": math.floor, "lt": math.ceil}
        return {setting: rounding[setting](bound) for setting, bound in settings.items()}
    if "pattern" in settings:
        try:
            TypeAdapter(Annotated[str, Field(pattern=settings["pattern"])])
        except SchemaError:  # it looks around or back, which pydantic does only for a compiled pattern
            settings["pattern"] = re.compile(settings["pattern"])
    return settings


def _type(name: str, schema: dict[str, Any]) -> Any:
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if values and not any(isinstance(value, dict | list) for value in values):
        return Literal[tuple(values)]
    match schema:
        case {"type": "object"} if RECURS in schema:
            return ForwardRef(_class_name(schema[DEFINITION]))
        case {"type": "object", "properties": dict(properties)} if properties and DEFINITION in schema:
            shape = {
                key: schema[key]
                for key in ("properties", "required", "additionalProperties")
                if key in schema
            }
            return _defined_model(schema[DEFINITION], json.dumps(shape))
        case {"type": list(kinds)}:
            bare = {key: schema[key] for key in schema.keys() - {"description"}}
            return _union(name, [bare | {"type": kind} for kind in kinds])
        case {"type": "array"}:
            # Beside `prefixItems`, `items` is only for the members after those.
            items = {} if "prefixItems" in schema else schema.get("items", {})
            return list[annotation(name, items)]  # type: ignore[misc]
        case {"type": "object", "properties": dict(properties)} if properties:
            return _model(name, schema)
        case {"anyOf": list(options)} | {"oneOf": list(options)}:
            shared = {"type": schema["type"]} if "type" in schema else {}
            return _union(name, [shared | _flattened(option) for option in options])
    return _SIMPLE_TYPES.get(schema.get("type", ""), Any)


def _union(name: str, options: list[dict[str, Any]]) -> Any:
    return Union[tuple(annotation(name, option) for option in options)]  # noqa: UP007


@functools.lru_cache(maxsize=1024)
def _defined_model(name: str, shape: str) -> Any:
    """One class for each of the schema's $defs, so that a framework writes it once, under its name."""
    return _model(name, json.loads(shape), _class_name(name))


def _class_name(definition: str) -> str:
    name = re.sub(r"\W", "_", definition)
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"Model_{name}"


def _model(name: str, schema: dict[str, Any], class_name: str | None = None) -> Any:
    required, names = schema.get("required", []), python_names(schema)
    fields: dict[str, Any] = {
        names[key]: (
            annotation(key, part, key in required, names[key]),
            ... if key in required else _flattened(part).get("default"),
        )
        for key, part in schema.get("properties", {}).items()
    }
    config = ConfigDict()
    if "additionalProperties" in schema:
        config["extra"] = "forbid" if schema["additionalProperties"] is False else "allow"
    return create_model(class_name or name.title().replace("_", ""), __config__=config, **fields)
