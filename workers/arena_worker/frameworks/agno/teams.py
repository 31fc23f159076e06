"""Several roles: the steps of a workflow, or a team whose leader routes or coordinates."""

from collections.abc import Callable
from typing import Any

from agno.agent import Agent
from agno.team import Team, TeamMode
from agno.workflow import Step, Workflow

from arena_worker.errors import AgentError, Unsupported
from arena_worker.job import Job, Role

Settings = Callable[[Job], dict[str, Any]]


def team(job: Job, settings: Settings) -> Agent | Team | Workflow:
    if job.may_pause:
        raise Unsupported("this adapter does not carry a pause out of a team or a workflow")
    if job.variant == "pipeline":
        steps = [Step(name=role.name, agent=Agent(**settings(job.as_role(role)))) for role in job.roles]
        return Workflow(steps=[*steps])

    def member(role: Role) -> Agent | Team:
        own = settings(job.as_role(role))
        own.update(id=role.name, name=role.name, role=role.description)
        if not role.delegates:
            return Agent(**own)
        # Only a team's leader can delegate, so a role in the middle of a chain is a team too.
        mode = TeamMode.route if job.variant == "handoff" else TeamMode.coordinate
        if job.hardened:  # a team within a team otherwise streams its member's text along with its own
            own["stream_member_events"] = False
        return Team(members=[member(job.role(name)) for name in role.delegates], mode=mode, **own)

    return member(job.roles[0])


def run_workflow(workflow: Workflow, job: Job) -> object:
    result: Any
    if job.stream:
        *_, result = workflow.run(job.input, stream=True)
    else:
        result = workflow.run(job.input)
    # A workflow goes on past a step that failed, and says so only in that step's result.
    for step in result.step_results:
        if not step.success:
            raise AgentError(f"{step.step_name}: {step.error}")
    return result.content
