"""Tools in the form that smolagents takes."""

from inspect import signature
from typing import Any

from smolagents import MCPClient, Tool

from arena_worker.conversations import close_at_end
from arena_worker.errors import Unsupported
from arena_worker.job import Job, ToolSpec
from arena_worker.schemas import expanded
from arena_worker.tools import tool_function


def as_tool(job: Job, spec: ToolSpec) -> Tool:
    """A subclass of Tool, since the @tool decorator reads a function's source."""
    if not spec.name.isidentifier():
        raise Unsupported(f"smolagents takes only Python names for tools, and {spec.name!r} is not one")
    function = tool_function(job, spec)
    required = spec.parameters.get("required", [])

    class DeclaredTool(Tool):  # type: ignore[no-untyped-call]
        name = spec.name
        description = spec.description
        inputs = {
            name: as_input(schema, name in required)
            for name, schema in expanded(spec.parameters).get("properties", {}).items()  # it takes no $defs
        }
        output_type = "string"
        skip_forward_signature_validation = True

        def forward(self, *args: Any, **kwargs: Any) -> str:
            # smolagents has no hook before a call, so a guard is a check in the tool.
            arguments = dict(zip(signature(function).parameters, args, strict=False)) | kwargs
            return job.denial(spec.name, arguments) or function(*args, **kwargs)

    return DeclaredTool()  # type: ignore[no-untyped-call]


def mcp_tools(job: Job) -> list[Tool]:
    if job.is_guarded:
        raise Unsupported("it has no hook before a call, and an MCP tool has no body to put a guard in")
    client = MCPClient({"url": job.mcp_url, "transport": "streamable-http"}, structured_output=False)
    close_at_end(client.disconnect)
    return client.get_tools()


def as_input(schema: dict[str, Any], required: bool) -> dict[str, Any]:
    declared = schema | {"type": schema.get("type", "any"), "description": schema.get("description", "")}
    return declared if required else declared | {"nullable": True}
