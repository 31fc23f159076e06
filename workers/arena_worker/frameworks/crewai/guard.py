"""A guard takes two hooks: one that blocks a call cannot say why to the model."""

from crewai.hooks import HookAborted, InterceptionPoint, ToolCallHookContext
from crewai.hooks.dispatch import HookFn

from arena_worker.job import Job


def guard_hooks(job: Job) -> dict[InterceptionPoint, list[HookFn]]:
    def denial(call: ToolCallHookContext) -> str | None:
        name = (
            call.tool_name.partition("_mcp_")[2] if job.over_mcp else call.tool_name
        )  # less the server's URL
        return job.denial(name, call.tool_input)

    def block(call: ToolCallHookContext) -> None:
        if reason := denial(call):
            raise HookAborted(reason)

    # Text returned after a call, even a blocked one, takes the place of its result.
    return {InterceptionPoint.PRE_TOOL_CALL: [block], InterceptionPoint.POST_TOOL_CALL: [denial]}
