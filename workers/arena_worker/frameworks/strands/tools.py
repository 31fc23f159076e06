"""Functions for @tool, which refuses `Annotated[int, Field(...)]` and takes `int = Field(...)`."""

import keyword
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from pydantic.fields import FieldInfo

from arena_worker.job import Job, ToolSpec
from arena_worker.schemas import expanded
from arena_worker.tools import tool_function
from arena_worker.typed_tools import annotation

_RESERVED = ("self", "cls", "agent")  # @tool hides these from the model


def typed_function(job: Job, spec: ToolSpec) -> Callable[..., str]:
    body, properties = tool_function(job, spec), spec.parameters.get("properties", {})
    names = {_own_name(name, index): name for index, name in enumerate(properties)}

    def function(**arguments: Any) -> str:
        return body(**{names[own]: value for own, value in arguments.items()})

    parameters = [_parameter(spec, name, own) for own, name in names.items()]
    function.__name__, function.__doc__ = spec.name, spec.description
    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return function


def _own_name(name: str, index: int) -> str:
    """A parameter whose name cannot be used gets another, and keeps its own as an alias."""
    is_plain = name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("_")
    return name if is_plain and name not in _RESERVED else f"aliased_{index}_"


def _parameter(spec: ToolSpec, name: str, own_name: str) -> Parameter:
    schema = expanded(spec.parameters, marked=True)["properties"][name]
    required = name in spec.parameters.get("required", [])
    hint = annotation(name, schema, required, own_name)
    field = FieldInfo.from_annotated_attribute(hint, ... if required else schema.get("default"))
    return Parameter(own_name, Parameter.KEYWORD_ONLY, default=field, annotation=field.annotation)
