"""Confirmation. The paused run is in a database in the job's folder, and the state names it."""

from pathlib import Path
from typing import Any

from agno.agent import Agent, RunOutput
from agno.db.base import BaseDb

from arena_worker.job import Job, Pause, PendingCall, ReportedUsage, Resume


def database(job: Job) -> BaseDb:
    from agno.db.sqlite import SqliteDb

    return SqliteDb(db_file=str(Path(job.folder, "agno.db")))


def pause(output: RunOutput, usage: ReportedUsage | None) -> Pause:
    pending = [
        PendingCall(requirement.id, str(requirement.tool_execution.tool_name))
        for requirement in output.active_requirements
        if requirement.tool_execution
    ]
    return Pause(pending, {"run_id": output.run_id, "session_id": output.session_id}, usage)


def decided(agent: Agent, resume: Resume) -> dict[str, Any]:
    """The arguments for `continue_run`."""
    paused = agent.get_run_output(**resume.state)
    assert isinstance(paused, RunOutput)
    for requirement in paused.active_requirements:
        if resume.approved[requirement.id]:
            requirement.confirm()  # type: ignore[no-untyped-call]
        else:
            requirement.reject(resume.reason)
    return {**resume.state, "requirements": paused.requirements}
