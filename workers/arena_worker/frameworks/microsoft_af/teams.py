"""Several roles: a handoff workflow, or agents as tools."""

from collections.abc import Callable
from typing import Any

from agent_framework import Agent, AgentResponse, Content, Workflow

from arena_worker.errors import Unsupported
from arena_worker.frameworks.microsoft_af import pausing
from arena_worker.job import Job, Pause, Role

MakeAgent = Callable[..., Agent[Any]]


def team(job: Job, make_agent: MakeAgent) -> Agent[Any] | Workflow:
    if job.may_pause and job.variant == "subagent":
        raise Unsupported("Agent.as_tool does not pass a sub-agent's request for approval to its caller")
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
    storage = pausing.checkpoints(job) if job.may_pause else None
    builder = HandoffBuilder(name="team", participants=list(agents.values()), checkpoint_storage=storage)
    builder.with_start_agent(agents[job.roles[0].name])
    for role in job.roles:
        builder.add_handoff(agents[role.name], [agents[name] for name in role.delegates])
    return builder.build()


async def run_workflow(workflow: Workflow, job: Job) -> AgentResponse[Any] | Pause:
    """The workflow ends by asking for approval, or for the user's reply to the last agent's answer."""
    start = await pausing.restore_workflow(workflow, job) if job.resume else {"message": job.input}
    if job.stream:
        result = await workflow.run(**start, stream=True).get_final_response()
    else:
        result = await workflow.run(**start)
    requests = result.get_request_info_events()
    if approvals := {each.request_id: each.data for each in requests if isinstance(each.data, Content)}:
        return pausing.pause_workflow(approvals)
    response: AgentResponse[Any] = requests[-1].data.agent_response
    return response
