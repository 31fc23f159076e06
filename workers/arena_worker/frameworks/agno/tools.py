"""Tools in the form that Agno takes: annotated functions, with the parameters described in the docstring."""

import textwrap
from collections.abc import Callable

from agno.tools import Function, Toolkit, tool

from arena_worker.job import Job, ToolSpec
from arena_worker.schemas import expanded
from arena_worker.tools import tool_function
from arena_worker.typed_tools import annotation, needs_alias


def as_tool(job: Job, spec: ToolSpec) -> Function | Callable[..., str]:
    if needs_alias(spec):  # Agno would offer the name in Python, and not the alias
        body = tool_function(job, spec)
        return Function(
            name=spec.name,
            description=spec.description,
            parameters=spec.parameters,
            # With no signature, in which Agno would fill a parameter such as `agent` with its own object.
            entrypoint=lambda **arguments: body(**arguments),
            skip_entrypoint_processing=True,
            requires_confirmation=spec.needs_approval or None,
        )
    function = tool_function(job, spec, annotation)
    function.__doc__ = _docstring(spec)
    return tool(requires_confirmation=True)(function) if spec.needs_approval else function


def mcp_tools(job: Job) -> list[Toolkit]:
    """A run connects the toolkit, and closes it again."""
    from agno.tools.mcp import MCPTools

    if not job.tools:
        return []
    return [
        MCPTools(
            url=job.mcp_url,
            transport="streamable-http",
            requires_confirmation_tools=job.gated_tools,
        )
    ]


def _docstring(spec: ToolSpec) -> str:
    """Agno does not read the description in an annotation's Field."""
    entries = [
        f"{name}: {schema['description']}".replace("\n", "\n    ")
        for name, schema in expanded(spec.parameters).get("properties", {}).items()
        if schema.get("description")
    ]
    if not entries:
        return spec.description
    return f"{spec.description}\n\nArgs:\n" + textwrap.indent("\n".join(entries), "    ")
