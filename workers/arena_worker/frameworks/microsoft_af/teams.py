"""Several roles: a handoff workflow, or agents as tools."""

from collections.abc import Callable
from typing import Any

from agent_framework import Agent, AgentResponse, Workflow

from arena_worker.errors import Unsupported
from arena_worker.job import Job, Role

MakeAgent = Callable[..., Agent[Any]]


def team(job: Job, make_agent: MakeAgent) -> Agent[Any] | Workflow:
    if job.may_pause:
        raise Unsupported("this adapter does not carry a pause out of a sub-agent or a workflow")
    return (
        _handoffs(job, make_agent)
        if job.variant == "handoff"
        else _with_subagents(job.roles[0], job, make_agent)
    )


def _with_subagents(role: Role, job: Job, make_agent: MakeAgent) -> Agent[Any]:
    delegates = [_with_subagents(job.role(name), job, make_agent).as_tool() for name in role.delegates]
    return make_agent(job.as_role(role), delegates, name=role.name, description=role.description)


def _handoffs(job: Job, make_agent: MakeAgent) -> Workflow:
    from agent_framework.orchestrations import HandoffBuilder

    agents = {
        role.name: make_agent(
            job.as_role(role),
            name=role.name,
            description=role.description,
            require_per_service_call_history_persistence=True,  # the builder insists on it
        )
        for role in job.roles
    }
    builder = HandoffBuilder(participants=list(agents.values())).with_start_agent(agents[job.roles[0].name])
    for role in job.roles:
        builder.add_handoff(agents[role.name], [agents[name] for name in role.delegates])
    return builder.build()


async def run_workflow(workflow: Workflow, job: Job) -> AgentResponse[Any]:
    """The workflow ends by asking the user to reply to the last agent, whose response is the answer."""
    if job.stream:
        result = await workflow.run(job.input, stream=True).get_final_response()
    else:
        result = await workflow.run(job.input)
    response: AgentResponse[Any] = result.get_request_info_events()[-1].data.agent_response
    return response
