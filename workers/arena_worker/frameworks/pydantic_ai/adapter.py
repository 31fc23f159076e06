from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from pydantic_ai import (
    AbstractToolset,
    Agent,
    AgentRunResult,
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelResponse,
    ModelSettings,
    Tool,
    ToolDenied,
    ToolOutput,
    capture_run_messages,
)

from arena_worker import conversations
from arena_worker.errors import Unsupported
from arena_worker.frameworks.pydantic_ai import hardened
from arena_worker.frameworks.pydantic_ai.guard import guard
from arena_worker.frameworks.pydantic_ai.models import model_for
from arena_worker.frameworks.pydantic_ai.running import limits, run_agent
from arena_worker.frameworks.pydantic_ai.teams import team
from arena_worker.intent import records_intent
from arena_worker.job import Answer, Job, Pause, PendingCall, ReportedUsage
from arena_worker.typed_tools import record_model, typed_functions


def build(job: Job) -> Agent[None, Any]:
    return team(job, make_agent) if job.roles else make_agent(job)


def make_agent(
    job: Job, delegates: Sequence[Tool[None]] = (), handoffs: Sequence[ToolOutput[Any]] = ()
) -> Agent[None, Any]:
    outputs: list[Any] = [record_model(job.output_schema) if job.output_schema else str, *handoffs]
    if job.may_pause:
        outputs.append(DeferredToolRequests)
    capabilities = [guard(job)] if job.is_guarded or records_intent(job) else []
    return Agent(
        model_for(job),
        instructions=job.instructions,
        tools=[*([] if job.over_mcp else function_tools(job)), *delegates],
        toolsets=[mcp_toolset(job)] if job.over_mcp and job.tools else None,
        output_type=outputs,
        model_settings=ModelSettings(temperature=job.temperature, timeout=job.timeout),
        capabilities=[*capabilities, *hardened.hooks(job)],
        retries=hardened.RETRIES if job.uses("bad-calls") else None,
    )


def function_tools(job: Job) -> list[Tool[None]]:
    return [
        Tool(function, requires_approval=spec.needs_approval)
        for spec, function in zip(job.tools, typed_functions(job), strict=True)
    ]


def mcp_toolset(job: Job) -> AbstractToolset[None]:
    from pydantic_ai.mcp import MCPToolset

    server: AbstractToolset[None] = MCPToolset(job.mcp_url)
    return (
        server.approval_required(lambda _, tool, __: tool.name in job.gated_tools)
        if job.may_pause
        else server
    )


async def run(agent: Agent[None, Any], job: Job) -> Answer | Pause:
    if job.profile == "run_stream" and job.stream:
        if job.has_state or job.output_schema:
            raise Unsupported("with run_stream, this adapter reads only one answer in text")
        async with agent.run_stream(job.input, usage_limits=limits(job)) as result:
            text = await result.get_output()
        usage = ReportedUsage(result.usage.input_tokens, result.usage.output_tokens)
        return Answer(text, usage, _flag(result.response))
    history = ModelMessagesTypeAdapter.validate_python(conversations.load(job) or [])
    return await _turn(agent, job, job.input, message_history=history)


async def resume(agent: Agent[None, Any], job: Job) -> Answer | Pause:
    assert job.resume
    history = ModelMessagesTypeAdapter.validate_python(job.resume.state)
    decisions = DeferredToolResults()
    for call_id, approved in job.resume.approved.items():
        decisions.approvals[call_id] = True if approved else ToolDenied(job.resume.reason)
    return await _turn(agent, job, None, message_history=history, deferred_tool_results=decisions)


async def _turn(agent: Agent[None, Any], job: Job, prompt: str | None, **options: Any) -> Answer | Pause:
    """The application keeps the history, and a run that fails returns none."""
    with capture_run_messages() as messages:
        try:
            result = await run_agent(agent, job, prompt, **options)
        except BaseException:
            if job.uses("failed-turns"):
                conversations.save(job, _as_json(messages))
            raise
    if job.conversation:
        conversations.save(job, _as_json(result.all_messages()))
    return _ending(result)


def _as_json(messages: list[ModelMessage]) -> Any:
    return ModelMessagesTypeAdapter.dump_python(messages, mode="json")


def _ending(result: AgentRunResult[Any]) -> Answer | Pause:
    output, usage = result.output, ReportedUsage(result.usage.input_tokens, result.usage.output_tokens)
    if isinstance(output, DeferredToolRequests):
        pending = [PendingCall(call.tool_call_id, call.tool_name) for call in output.approvals]
        return Pause(pending, _as_json(result.all_messages()), usage)
    text = output.model_dump_json() if isinstance(output, BaseModel) else output
    return Answer(text, usage, _flag(result.response))


def _flag(response: ModelResponse) -> str | None:
    if response.finish_reason not in (None, "stop", "tool_call"):
        return f"finish_reason={response.finish_reason}"
    return None if response.state == "complete" else f"state={response.state}"
