"""The job's tools, as ADK takes them."""

from collections.abc import Callable
from typing import Any

from google.adk.tools.base_toolset import BaseToolset
from google.adk.tools.function_tool import FunctionTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from arena_worker.conversations import close_at_end
from arena_worker.job import Job, ToolSpec
from arena_worker.tools import python_names
from arena_worker.typed_tools import needs_alias, typed_functions


def function_tools(job: Job) -> list[FunctionTool]:
    return [
        _WithSchema(function, spec)
        if needs_alias(spec)
        else FunctionTool(function, require_confirmation=spec.needs_approval)
        for spec, function in zip(job.tools, typed_functions(job), strict=True)
    ]


def mcp_toolsets(job: Job) -> list[BaseToolset]:
    """Confirmation is set for a whole toolset, so the tools that need it have one of their own."""
    from google.adk.tools.mcp_tool.mcp_session_manager import StreamableHTTPConnectionParams
    from google.adk.tools.mcp_tool.mcp_toolset import McpToolset

    toolsets: list[BaseToolset] = []
    for is_gated in sorted({spec.needs_approval for spec in job.tools}):
        names = [spec.name for spec in job.tools if spec.needs_approval == is_gated]
        server = StreamableHTTPConnectionParams(url=job.mcp_url)
        toolsets.append(
            McpToolset(connection_params=server, tool_filter=names, require_confirmation=is_gated)
        )
        close_at_end(toolsets[-1].close)
    return toolsets


class _WithSchema(FunctionTool):
    """A function tool takes no alias, which a parameter such as _class needs."""

    def __init__(self, function: Callable[..., str], spec: ToolSpec) -> None:
        super().__init__(function, require_confirmation=spec.needs_approval)
        self._schema = spec.parameters

    def _get_declaration(self) -> types.FunctionDeclaration:
        return types.FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=self._schema
        )

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Any:
        names = python_names(self._schema)
        in_python = {names.get(name, name): value for name, value in args.items()}
        return await super().run_async(args=in_python, tool_context=tool_context)
