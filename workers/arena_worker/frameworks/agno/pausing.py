"""Confirmation. The paused run is in a database in the job's folder, and the state names it."""

from pathlib import Path
from typing import Any

from agno.agent import Agent, RunOutput
from agno.db.base import BaseDb
from agno.run.requirement import RunRequirement
from agno.run.workflow import WorkflowRunOutput
from agno.team import Team, TeamRunOutput
from agno.workflow import Workflow
from agno.workflow.types import StepRequirement

from arena_worker.job import Job, Pause, PendingCall, ReportedUsage, Resume


def database(job: Job) -> BaseDb:
    from agno.db.sqlite import SqliteDb

    return SqliteDb(db_file=str(Path(job.folder, "agno.db")))


def pause(output: RunOutput | TeamRunOutput, usage: ReportedUsage | None) -> Pause:
    pending = _pending(output.active_requirements)
    return Pause(pending, {"run_id": output.run_id, "session_id": output.session_id}, usage)


def decided(agent: Agent | Team, resume: Resume) -> dict[str, Any]:
    """The arguments for `continue_run`."""
    paused = agent.get_run_output(**resume.state)
    assert isinstance(paused, RunOutput | TeamRunOutput)
    _decide(paused.active_requirements, resume)
    return {**resume.state, "requirements": paused.requirements}


def pause_of_steps(output: WorkflowRunOutput) -> Pause:
    requirements = [each for step in output.active_step_requirements for each in _of_step(step)]
    return Pause(_pending(requirements), {"run_id": output.run_id, "session_id": output.session_id})


def decided_steps(workflow: Workflow, resume: Resume) -> WorkflowRunOutput:
    paused = workflow.get_run_output(**resume.state)
    assert paused
    for step in paused.active_step_requirements:
        step.executor_requirements = requirements = _of_step(step)
        _decide(requirements, resume)
    return paused


def _of_step(step: StepRequirement) -> list[RunRequirement]:
    """A step keeps its agent's requirements, which come back from the database as dicts."""
    kept = step.executor_requirements or []
    return [RunRequirement.from_dict(each) if isinstance(each, dict) else each for each in kept]


def _pending(requirements: list[RunRequirement]) -> list[PendingCall]:
    return [
        PendingCall(each.id, str(each.tool_execution.tool_name))
        for each in requirements
        if each.tool_execution and not each.is_resolved()
    ]


def _decide(requirements: list[RunRequirement], resume: Resume) -> None:
    for requirement in (each for each in requirements if not each.is_resolved()):
        if resume.approved[requirement.id]:
            requirement.confirm()  # type: ignore[no-untyped-call]
        else:
            requirement.reject(resume.reason)
