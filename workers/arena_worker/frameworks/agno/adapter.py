from collections.abc import Iterable
from typing import Any

from agno.agent import Agent, RunOutput
from agno.run.base import RunStatus
from agno.team import Team, TeamRunOutput
from agno.workflow import Workflow
from pydantic import BaseModel

from arena_worker.errors import AgentError
from arena_worker.frameworks.agno import hardened, pausing, teams
from arena_worker.frameworks.agno.guard import guard
from arena_worker.frameworks.agno.models import model_for
from arena_worker.frameworks.agno.tools import as_tool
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
        "tool_hooks": [guard(job)] if job.is_guarded else None,
        "output_schema": record_model(job.output_schema) if job.output_schema else None,
        "db": pausing.database(job) if job.may_pause else None,
        "compress_tool_results": job.variant == "trimming",
        "post_hooks": [hardened.check_answer] if job.hardened else None,
    }


def run(agent: Agent | Team | Workflow, job: Job) -> Answer | Pause:
    if isinstance(agent, Workflow):
        # A workflow's result has no total of usage.
        return Answer(teams.run_workflow(agent, job))
    if job.stream:
        return _ending(_read(agent.run(job.input, stream=True, yield_run_output=True)))
    return _ending(agent.run(job.input))


def resume(agent: Agent, job: Job) -> Answer | Pause:
    assert job.resume
    decided = pausing.decided(agent, job.resume)
    if job.stream:
        return _ending(_read(agent.continue_run(**decided, stream=True, yield_run_output=True)))
    return _ending(agent.continue_run(**decided, stream=False))


def _read(events: Iterable[Any]) -> RunOutput | TeamRunOutput:
    """A stream ends with the run's output, or else with an error event."""
    *_, last = events
    if not isinstance(last, RunOutput | TeamRunOutput):
        raise AgentError(f"{last.event}: {last.content}")
    return last


def _ending(output: RunOutput | TeamRunOutput) -> Answer | Pause:
    metrics, content = output.metrics, output.content
    usage = ReportedUsage(metrics.input_tokens, metrics.output_tokens) if metrics else None
    if isinstance(output, RunOutput) and output.is_paused:
        return pausing.pause(output, usage)
    if output.status != RunStatus.completed:  # Agno does not raise: the content is then the error's text
        raise AgentError(f"{output.status.value}: {content}")
    return Answer(content.model_dump_json() if isinstance(content, BaseModel) else content, usage)
