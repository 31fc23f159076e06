"""A hook that skips a denied call, and gives the reason as its result."""

from typing import Any

from pydantic_ai import RunContext, SkipToolExecution, ToolCallPart, ToolDefinition
from pydantic_ai.capabilities import Hooks

from arena_worker.intent import already_started
from arena_worker.job import Job


def guard(job: Job) -> Hooks[None]:
    async def refuse(
        ctx: RunContext[None], /, *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        if reason := job.denial(call.tool_name, args) or already_started(
            job, call.tool_name, call.tool_call_id
        ):
            raise SkipToolExecution(reason)
        return args

    return Hooks(before_tool_execute=refuse)
