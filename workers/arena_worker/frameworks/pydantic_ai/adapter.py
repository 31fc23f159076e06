from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    AgentRunResult,
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessagesTypeAdapter,
    ModelSettings,
    Tool,
    ToolDenied,
    ToolOutput,
)

from arena_worker.frameworks.pydantic_ai import hardened
from arena_worker.frameworks.pydantic_ai.guard import guard
from arena_worker.frameworks.pydantic_ai.models import model_for
from arena_worker.frameworks.pydantic_ai.running import run_agent
from arena_worker.frameworks.pydantic_ai.teams import team
from arena_worker.job import Answer, Job, Pause, PendingCall, ReportedUsage
from arena_worker.typed_tools import record_model, typed_functions


def build(job: Job) -> Agent[None, Any]:
    return team(job, make_agent) if job.roles else make_agent(job)


def make_agent(
    job: Job, delegates: Sequence[Tool[None]] = (), handoffs: Sequence[ToolOutput[Any]] = ()
) -> Agent[None, Any]:
    tools: list[Tool[None]] = [
        Tool(function, requires_approval=spec.needs_approval)
        for spec, function in zip(job.tools, typed_functions(job), strict=True)
    ]
    outputs: list[Any] = [record_model(job.output_schema) if job.output_schema else str, *handoffs]
    if job.may_pause:
        outputs.append(DeferredToolRequests)
    capabilities = [guard(job)] if job.is_guarded else []
    if job.hardened:
        capabilities.append(hardened.hooks())
    return Agent(
        model_for(job),
        instructions=job.instructions,
        tools=[*tools, *delegates],
        output_type=outputs,
        model_settings=ModelSettings(temperature=job.temperature, timeout=job.timeout),
        capabilities=capabilities,
        retries=hardened.RETRIES if job.hardened else None,
    )


async def run(agent: Agent[None, Any], job: Job) -> Answer | Pause:
    return _ending(await run_agent(agent, job, job.input))


async def resume(agent: Agent[None, Any], job: Job) -> Answer | Pause:
    assert job.resume
    history = ModelMessagesTypeAdapter.validate_python(job.resume.state)
    decisions = DeferredToolResults()
    for call_id, approved in job.resume.approved.items():
        decisions.approvals[call_id] = True if approved else ToolDenied(job.resume.reason)
    return _ending(
        await run_agent(agent, job, None, message_history=history, deferred_tool_results=decisions)
    )


def _ending(result: AgentRunResult[Any]) -> Answer | Pause:
    output, usage = result.output, ReportedUsage(result.usage.input_tokens, result.usage.output_tokens)
    if isinstance(output, DeferredToolRequests):
        pending = [PendingCall(call.tool_call_id, call.tool_name) for call in output.approvals]
        return Pause(pending, ModelMessagesTypeAdapter.dump_python(result.all_messages(), mode="json"), usage)
    return Answer(output.model_dump_json() if isinstance(output, BaseModel) else output, usage)
