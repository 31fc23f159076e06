from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents import (
    Agent,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    SQLiteSession,
    ToolInputGuardrail,
    function_tool,
)
from agents.mcp import MCPServer
from agents.run import DEFAULT_MAX_TURNS

from arena_worker.frameworks.openai_agents import hardened
from arena_worker.frameworks.openai_agents.guard import guard
from arena_worker.frameworks.openai_agents.models import model_for, settings_for
from arena_worker.frameworks.openai_agents.teams import team
from arena_worker.intent import records_intent
from arena_worker.job import Answer, Job, Pause, PendingCall, ReportedUsage
from arena_worker.typed_tools import record_model, typed_functions


@dataclass
class Built:
    agent: Agent[None]
    servers: list[MCPServer]  # of all its roles. The application must connect them


def build(job: Job) -> Built:
    servers: list[MCPServer] = []

    def agent_for(job: Job, name: str) -> Agent[None]:
        agent = make_agent(job, name)
        servers.extend(agent.mcp_servers)
        return agent

    return Built(team(job, agent_for) if job.roles else agent_for(job, "assistant"), servers)


def make_agent(job: Job, name: str) -> Agent[None]:
    guardrails = [guard(job)] if job.is_guarded or records_intent(job) else None
    functions = [] if job.over_mcp else list(zip(job.tools, typed_functions(job), strict=True))
    return Agent(
        name=name,
        instructions=job.instructions,
        model=model_for(job),
        model_settings=settings_for(job),
        tools=[
            function_tool(function, needs_approval=spec.needs_approval, tool_input_guardrails=guardrails)
            for spec, function in functions
        ],
        mcp_servers=[mcp_server(job, guardrails)] if job.over_mcp and job.tools else [],
        output_type=record_model(job.output_schema) if job.output_schema else None,
    )


def mcp_server(job: Job, guardrails: list[ToolInputGuardrail[Any]] | None) -> MCPServer:
    from agents.mcp import MCPServerStreamableHttp

    return MCPServerStreamableHttp(
        params={"url": job.mcp_url},
        require_approval=dict.fromkeys(job.gated_tools, "always") or None,
        tool_input_guardrails=guardrails,
        use_structured_content=job.uses("structured-content"),
        renew_expired_session=job.uses("renew-session"),
    )


async def run(built: Built, job: Job) -> Answer | Pause:
    async with _connected(built) as agent:
        return await _run_from(job.input, agent, job)


async def resume(built: Built, job: Job) -> Answer | Pause:
    assert job.resume
    async with _connected(built) as agent:
        state = await RunState.from_json(agent, job.resume.state)
        for call in state.get_interruptions():
            if job.resume.approved[str(call.call_id)]:
                state.approve(call)
            else:
                state.reject(call, rejection_message=job.resume.reason)
        return await _run_from(state, agent, job)


@asynccontextmanager
async def _connected(built: Built) -> AsyncIterator[Agent[None]]:
    async with AsyncExitStack() as stack:
        for server in built.servers:
            await stack.enter_async_context(server)  # type: ignore[arg-type]
        yield built.agent


async def _run_from(start: str | RunState[None], agent: Agent[None], job: Job) -> Answer | Pause:
    max_turns = job.max_calls or DEFAULT_MAX_TURNS
    config = hardened.run_config(job)
    hooks = hardened.AskAgainIfEmpty() if job.uses("empty-reply") else None
    options: dict[str, Any] = {"max_turns": max_turns, "run_config": config, "hooks": hooks}
    result: RunResult | RunResultStreaming
    with ExitStack() as stack:
        if job.conversation:
            options["session"] = SQLiteSession(job.conversation, Path(job.folder, "sessions.db"))
            stack.callback(options["session"].close)
        if job.stream:
            result = Runner.run_streamed(agent, start, **options)
            async for _ in result.stream_events():
                pass
        else:
            result = await Runner.run(agent, start, **options)
    counts = result.context_wrapper.usage
    usage = ReportedUsage(counts.input_tokens, counts.output_tokens)
    if result.interruptions:
        pending = [PendingCall(str(call.call_id), str(call.name)) for call in result.interruptions]
        return Pause(pending, result.to_state().to_json(), usage)
    # Its result has no flag: it raises, or says nothing of how the reply ended.
    return Answer(result.final_output.model_dump_json() if job.output_schema else result.final_output, usage)
