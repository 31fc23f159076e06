from collections.abc import Iterable
from typing import Any

from agno.agent import Agent, RunOutput
from agno.run.base import RunStatus
from agno.team import Team, TeamRunOutput
from agno.workflow import Workflow
from pydantic import BaseModel

from arena_worker.frameworks.agno import hardened, pausing, teams
from arena_worker.frameworks.agno.guard import guard
from arena_worker.frameworks.agno.models import model_for
from arena_worker.frameworks.agno.tools import as_tool
from arena_worker.intent import records_intent
from arena_worker.job import Answer, Job, Pause, ReportedUsage
from arena_worker.typed_tools import record_model


def build(job: Job) -> Agent | Team | Workflow:
    return teams.team(job, settings) if job.roles else Agent(**settings(job))


def settings(job: Job) -> dict[str, Any]:
    """An agent and a team's leader take the same."""
    return {
        "model": model_for(job),
        "instructions": job.instructions,
        "tools": [as_tool(job, spec) for spec in job.tools],
        "tool_hooks": [guard(job)] if job.is_guarded or records_intent(job) else None,
        "output_schema": record_model(job.output_schema) if job.output_schema else None,
        "db": pausing.database(job) if job.may_pause else None,
        "compress_tool_results": job.variant == "trimming",
        "post_hooks": [hardened.check_record] if job.uses("bad-records") else None,
    }


def run(agent: Agent | Team | Workflow, job: Job) -> Answer | Pause:
    if isinstance(agent, Workflow):
        return teams.run_workflow(agent, job)
    if job.stream:
        return _read(agent.run(job.input, stream=True, yield_run_output=True), job)
    return _ending(agent.run(job.input), job)


def resume(agent: Agent | Team | Workflow, job: Job) -> Answer | Pause:
    assert job.resume
    if isinstance(agent, Workflow):
        return teams.run_workflow(agent, job)
    decided = pausing.decided(agent, job.resume)
    if job.stream:
        return _read(agent.continue_run(**decided, stream=True, yield_run_output=True), job)
    return _ending(agent.continue_run(**decided, stream=False), job)


def _read(events: Iterable[Any], job: Job) -> Answer | Pause:
    """A stream ends with the run's output, or else with an error event."""
    *_, last = events
    if isinstance(last, RunOutput | TeamRunOutput):
        return _ending(last, job)
    return hardened.checked(Answer(last.content, flag=f"event={last.event}"), job)


def _ending(output: RunOutput | TeamRunOutput, job: Job) -> Answer | Pause:
    metrics, content = output.metrics, output.content
    usage = ReportedUsage(metrics.input_tokens, metrics.output_tokens) if metrics else None
    if output.is_paused:
        return pausing.pause(output, usage)
    # Agno does not raise: after an error, the content is the error's text.
    flag = None if output.status == RunStatus.completed else f"status={output.status.value}"
    text = content.model_dump_json() if isinstance(content, BaseModel) else content
    return hardened.checked(Answer(text, usage, flag), job)
