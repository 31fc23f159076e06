from collections.abc import Awaitable, Iterable
from typing import Any

from agno.agent import Agent, RunOutput
from agno.run.base import RunStatus
from agno.team import Team, TeamRunOutput
from agno.workflow import Workflow
from pydantic import BaseModel

from arena_worker.errors import Unsupported
from arena_worker.frameworks.agno import hardened, pausing, teams
from arena_worker.frameworks.agno.guard import guard
from arena_worker.frameworks.agno.models import model_for
from arena_worker.frameworks.agno.tools import as_tool, mcp_tools
from arena_worker.intent import records_intent
from arena_worker.job import Answer, Job, Pause, ReportedUsage
from arena_worker.typed_tools import record_model


def build(job: Job) -> Agent | Team | Workflow:
    if job.over_mcp and job.variant == "pipeline":
        raise Unsupported("MCP tools are async, and this adapter runs a workflow only synchronously")
    return teams.team(job, settings) if job.roles else Agent(**settings(job))


def settings(job: Job) -> dict[str, Any]:
    """An agent and a team's leader take the same."""
    return {
        "model": model_for(job),
        "instructions": job.instructions,
        "tools": mcp_tools(job) if job.over_mcp else [as_tool(job, spec) for spec in job.tools],
        "tool_hooks": [guard(job)] if job.is_guarded or records_intent(job) else None,
        "output_schema": record_model(job.output_schema) if job.output_schema else None,
        "db": pausing.database(job) if job.has_state else None,
        "add_history_to_context": job.conversation is not None,
        "num_history_runs": hardened.ALL_RUNS if job.conversation and job.uses("whole-history") else None,
        "compress_tool_results": job.variant == "trimming",
        "post_hooks": [hardened.check_record] if job.uses("bad-records") else None,
    }


def run(agent: Agent | Team | Workflow, job: Job) -> Answer | Pause | Awaitable[Answer | Pause]:
    if isinstance(agent, Workflow):
        return teams.run_workflow(agent, job)
    start = agent.arun if job.over_mcp else agent.run  # MCP tools are async
    return _follow(start(job.input, session_id=job.conversation, **_streaming(job)), job)


def resume(agent: Agent | Team | Workflow, job: Job) -> Answer | Pause | Awaitable[Answer | Pause]:
    assert job.resume
    if isinstance(agent, Workflow):
        return teams.run_workflow(agent, job)
    go_on = agent.acontinue_run if job.over_mcp else agent.continue_run
    return _follow(go_on(**pausing.decided(agent, job.resume), **_streaming(job)), job)


def _streaming(job: Job) -> dict[str, Any]:
    return {"stream": True, "yield_run_output": True} if job.stream else {"stream": False}


def _follow(run: Any, job: Job) -> Answer | Pause | Awaitable[Answer | Pause]:
    async def follow() -> Answer | Pause:
        return _read([event async for event in run] if job.stream else [await run], job)

    return follow() if job.over_mcp else _read(run if job.stream else [run], job)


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
