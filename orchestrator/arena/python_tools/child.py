"""Imports and calls the user's functions. As a program, it describes the one that it is given."""

import asyncio
import importlib.util
import inspect
import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pydantic
import pydantic_core


def load(target: str) -> Callable[..., Any]:
    file, _, name = target.rpartition(":")
    function = _module(Path(file).resolve()).get(name)
    if not callable(function):
        raise SystemExit(f"the file has no function named {name!r}")
    return function  # type: ignore[no-any-return]


@cache
def _module(file: Path) -> dict[str, Any]:
    # Another tool's file may have imported it, and a second copy would have a second state.
    known = getattr(sys.modules.get(file.stem), "__file__", None)
    if known and Path(known).resolve() == file:
        return vars(sys.modules[file.stem])
    sys.path.insert(0, str(file.parent))
    spec = importlib.util.spec_from_file_location(file.stem, file)
    if not (spec and spec.loader):
        raise SystemExit("not a Python file")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


def describe(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = pydantic.TypeAdapter(function).json_schema()  # type: ignore[arg-type]
    for parameter in parameters.get("properties", {}).values():
        parameter.pop("title", None)
    parameters.pop("additionalProperties", None)
    description = inspect.getdoc(function)
    return {"name": function.__name__, "parameters": parameters} | (
        {"description": description} if description else {}
    )


def call(function: Callable[..., Any], arguments: dict[str, Any], loop: asyncio.Runner) -> dict[str, Any]:
    try:
        result = function(**arguments)
        if inspect.iscoroutine(result):
            result = loop.run(result)
        text = result if isinstance(result, str) else pydantic_core.to_json(result, fallback=str).decode()
    except (Exception, SystemExit) as error:
        return {"text": f"{type(error).__name__}: {error}", "raises": True}
    return {"text": text}


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as results:
        os.dup2(2, 1)  # what the user's code prints is not part of a report
        json.dump(describe(load(sys.argv[1])), results)
