"""Several roles, as the multi-agent guide writes them: a tool to delegate, an output function to hand off."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic_ai import Agent, RunContext, Tool, ToolOutput

from arena_worker.errors import Unsupported
from arena_worker.frameworks.pydantic_ai.running import run_agent
from arena_worker.job import Job, Role

MakeAgent = Callable[[Job, Sequence[Tool[None]], Sequence[ToolOutput[Any]]], Agent[None, Any]]


def team(job: Job, make_agent: MakeAgent) -> Agent[None, Any]:
    if job.may_pause:
        raise Unsupported("a nested run's deferred calls do not pause the run that started it")

    def agent_for(role: Role) -> Agent[None, Any]:
        delegates = [job.role(name) for name in role.delegates]
        if job.variant == "handoff":
            return make_agent(job.as_role(role), [], [as_handoff(delegate) for delegate in delegates])
        return make_agent(job.as_role(role), [as_tool(delegate) for delegate in delegates], [])

    def as_tool(role: Role) -> Tool[None]:
        agent = agent_for(role)

        async def delegate(ctx: RunContext[None], task: str) -> Any:
            return (await run_agent(agent, job, task, usage=ctx.usage)).output

        return Tool(delegate, name=role.name, description=role.description)

    def as_handoff(role: Role) -> ToolOutput[Any]:
        agent = agent_for(role)

        async def hand_off(ctx: RunContext[None], task: str) -> Any:
            history = ctx.messages[:-1]  # the last message holds this call, which has no result
            return (await run_agent(agent, job, task, message_history=history, usage=ctx.usage)).output

        return ToolOutput(hand_off, name=f"hand_off_to_{role.name}", description=role.description)

    return agent_for(job.roles[0])
