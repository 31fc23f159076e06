"""Several roles: handoffs, or agents as tools."""

from collections.abc import Callable

from agents import Agent

from arena_worker.job import Job, Role


def team(job: Job, make_agent: Callable[[Job, str], Agent[None]]) -> Agent[None]:
    def agent_for(role: Role) -> Agent[None]:
        agent = make_agent(job.as_role(role), role.name)
        agent.handoff_description = role.description
        for delegate in (agent_for(job.role(name)) for name in role.delegates):
            if job.variant == "handoff":
                agent.handoffs.append(delegate)
            else:
                as_tool = delegate.as_tool(
                    delegate.name,
                    delegate.handoff_description,
                    max_turns=job.max_calls,
                    # A nested run streams only if it has a listener.
                    on_stream=(lambda event: None) if job.stream else None,
                )
                agent.tools.append(as_tool)
        return agent

    return agent_for(job.roles[0])
