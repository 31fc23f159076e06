"""The tool service. Tools run here, so the gateway sees every run."""

from collections.abc import Callable
from typing import Any, NamedTuple

from arena_gateway.conversation import Tool
from arena_gateway.spec import ToolResult
from arena_gateway.tools import calculator, search
from arena_gateway.tools.values import has_values


class BuiltIn(NamedTuple):
    spec: Tool
    run: Callable[[dict[str, Any]], str]


BUILT_IN = {module.SPEC.name: BuiltIn(module.SPEC, module.run) for module in (search, calculator)}


def run_tool(name: str, results: list[ToolResult] | None, arguments: dict[str, Any]) -> ToolResult:
    """Takes a result that is given only once out of `results`."""
    if results is None:
        return ToolResult(BUILT_IN[name].run(arguments))
    for index, result in enumerate(results):
        if has_values(arguments, result.when):
            return results.pop(index) if result.once else result
    return ToolResult("Error: there is no result for these arguments.")
