"""Several roles: the steps of a workflow, or a team whose leader routes or coordinates."""

from collections.abc import Callable
from typing import Any

from agno.agent import Agent
from agno.team import Team, TeamMode
from agno.workflow import Step, Workflow

from arena_worker.frameworks.agno import hardened, pausing
from arena_worker.job import Answer, Job, Pause, Role

Settings = Callable[[Job], dict[str, Any]]


def team(job: Job, settings: Settings) -> Agent | Team | Workflow:
    if job.variant == "pipeline":
        steps = [Step(name=role.name, agent=Agent(**settings(job.as_role(role)))) for role in job.roles]
        return Workflow(id="pipeline", steps=[*steps], db=pausing.database(job) if job.may_pause else None)

    def member(role: Role) -> Agent | Team:
        own = settings(job.as_role(role))
        own.update(id=role.name, name=role.name, role=role.description)
        if job.may_pause:  # a leader stores the paused run, even one that has no such tool itself
            own["db"] = pausing.database(job)
        if not role.delegates:
            return Agent(**own)
        # Only a team's leader can delegate, so a role in the middle of a chain is a team too.
        mode = TeamMode.route if job.variant == "handoff" else TeamMode.coordinate
        if job.uses("member-events"):  # or a team within a team streams its member's text with its own
            own["stream_member_events"] = False
        return Team(members=[member(job.role(name)) for name in role.delegates], mode=mode, **own)

    return member(job.roles[0])


def run_workflow(workflow: Workflow, job: Job) -> Answer | Pause:
    """Starts it, or goes on after a pause. Its result has no total of usage."""
    result: Any
    if job.resume:
        result = workflow.continue_run(pausing.decided_steps(workflow, job.resume), stream=job.stream)  # type: ignore[call-overload]
    else:
        result = workflow.run(job.input, stream=job.stream)  # type: ignore[call-overload]
    if job.stream:
        *_, result = result
    if (
        job.may_pause
        and (stored := workflow.get_run_output(result.run_id, result.session_id))
        and stored.is_paused
    ):
        return pausing.pause_of_steps(stored)
    # A workflow goes on past a step that failed, and says so only in that step's result.
    for step in result.step_results:
        if not step.success:
            flag = f"success=False: {step.step_name}: {step.error}"
            return hardened.checked(Answer(result.content, flag=flag), job)
    return Answer(result.content)
