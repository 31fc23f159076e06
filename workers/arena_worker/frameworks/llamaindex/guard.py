"""LlamaIndex has no hook before a tool call, so a guard is a tool around the tool."""

from collections.abc import Callable
from typing import Any

from llama_index.core.tools import FunctionTool


def guarded(tool: FunctionTool, objection: Callable[[dict[str, Any]], str | None]) -> FunctionTool:
    async def check_first(**arguments: Any) -> Any:
        return objection(arguments) or await tool.async_fn(**arguments)

    return FunctionTool(async_fn=check_first, metadata=tool.metadata)
