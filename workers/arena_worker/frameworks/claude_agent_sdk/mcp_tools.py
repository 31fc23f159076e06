"""The SDK takes tools only through an MCP server, which runs in this process."""

import asyncio
from typing import Any

from claude_agent_sdk import SdkMcpTool, tool

from arena_worker.frameworks.claude_agent_sdk import hardened
from arena_worker.job import Job, ToolSpec
from arena_worker.tools import tool_function

SERVER = "t"  # the model reads it in each tool's name
PREFIX = f"mcp__{SERVER}__"


def mcp_tool(job: Job, spec: ToolSpec) -> SdkMcpTool[Any]:
    function = tool_function(job, spec)
    annotations = hardened.TOOL_ANNOTATIONS if job.uses("long-results") else None

    @tool(spec.name, spec.description, spec.parameters, annotations)
    async def handler(arguments: dict[str, Any]) -> dict[str, Any]:
        return {"content": [{"type": "text", "text": await asyncio.to_thread(function, **arguments)}]}

    return handler
