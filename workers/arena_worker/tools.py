"""Makes an ordinary Python function of a tool's spec. Its body is a call to the gateway's tool service."""

import dataclasses
import enum
import http.client
import inspect
import json
import os
import signal
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from arena_worker.errors import ArgumentError, ToolError
from arena_worker.job import Job, ToolSpec
from arena_worker.schemas import expanded

# Takes a parameter's name, its schema, whether it is required, and its name in Python.
Annotate = Callable[[str, dict[str, Any], bool, str], Any]
_TAKEN = ("self", "model_config", "model_dump", "model_validate")


def tool_function(job: Job, spec: ToolSpec, annotate: Annotate | None = None) -> Callable[..., str]:
    names = python_names(spec.parameters)
    signature, wire_names = _signature(spec, names, annotate), {own: name for name, own in names.items()}

    def function(*args: Any, **kwargs: Any) -> str:
        try:
            bound = signature.bind(*args, **{names.get(name, name): kwargs[name] for name in kwargs})
        except TypeError as error:
            raise ArgumentError(f"{spec.name}() {error}") from None
        bound.apply_defaults()
        # None stands for "not given" in an optional parameter that has no default.
        arguments = {
            wire_names[name]: value
            for name, value in bound.arguments.items()
            if value is not None or signature.parameters[name].default is not None
        }
        return call_tool(job, spec.name, arguments)

    function.__name__ = function.__qualname__ = spec.name
    function.__doc__ = spec.description
    function.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()} | {
        "return": str
    }
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def call_tool(job: Job, name: str, arguments: dict[str, Any]) -> str:
    run = ask_gateway(job, f"tools/{name}", json.dumps(arguments, default=_plain).encode())
    if name == job.kill_after:
        os.killpg(0, signal.SIGKILL)
    if "error" in run:
        raise ToolError(run["error"]["message"])
    if run["raised"]:
        raise ToolError(run["result"])
    return str(run["result"])


def ask_gateway(job: Job, path: str, body: bytes | None = None) -> Any:
    url = urlsplit(job.trial_url)
    connection = http.client.HTTPConnection(url.netloc, timeout=job.deadline)
    try:
        connection.request("POST" if body else "GET", f"{url.path}/{path}", body)
        return json.loads(connection.getresponse().read())
    finally:
        connection.close()


def python_names(schema: dict[str, Any]) -> dict[str, str]:
    """Each parameter keeps its name, but for one that pydantic or a method would take for its own."""
    properties, names = schema.get("properties", {}), dict[str, str]()
    for name in properties:
        own = f"{name.lstrip('_')}_" if name.startswith("_") or name in _TAKEN else name
        while own in names.values() or (own != name and own in properties):
            own += "_"
        names[name] = own if own.strip("_") else f"p{own}"
    return names


def _signature(spec: ToolSpec, names: dict[str, str], annotate: Annotate | None) -> inspect.Signature:
    required = spec.parameters.get("required", [])
    parameters = []
    for name, schema in expanded(spec.parameters, marked=True).get("properties", {}).items():
        parameter = inspect.Parameter(
            "unnamed",
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=inspect.Parameter.empty if name in required else schema.get("default"),
            annotation=annotate(name, schema, name in required, names[name]) if annotate else Any,
        )
        # The constructor refuses names such as `from` and `max-age`, which binding by keyword does take.
        parameter._name = names[name]  # type: ignore[attr-defined]
        parameters.append(parameter)
    parameters.sort(key=lambda parameter: parameter.default is not parameter.empty)
    return inspect.Signature(parameters, return_annotation=str)


def _plain(value: Any) -> Any:
    """Undoes a framework's parsing of an argument into the annotated type."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    if isinstance(value, enum.Enum):
        return value.value
    if dataclasses.is_dataclass(value):
        return vars(value)
    return list(value) if isinstance(value, set | frozenset) else repr(value)
