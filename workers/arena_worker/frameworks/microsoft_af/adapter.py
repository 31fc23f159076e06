from collections.abc import Sequence
from typing import Any

from agent_framework import (
    Agent,
    AgentResponse,
    AgentSession,
    ChatOptions,
    FunctionTool,
    MCPStreamableHTTPTool,
    Message,
    MiddlewareTypes,
    SelectiveToolCallCompactionStrategy,
    Workflow,
    tool,
)

from arena_worker import conversations
from arena_worker.frameworks.microsoft_af import hardened, pausing, teams
from arena_worker.frameworks.microsoft_af.guard import Guard
from arena_worker.frameworks.microsoft_af.models import chat_client
from arena_worker.intent import records_intent
from arena_worker.job import Answer, Job, Pause, ReportedUsage
from arena_worker.typed_tools import record_model, typed_functions


def build(job: Job) -> Agent[Any] | Workflow:
    return teams.team(job, make_agent) if job.roles else make_agent(job)


def make_agent(job: Job, delegates: Sequence[FunctionTool] = (), **settings: Any) -> Agent[Any]:
    tools = mcp_tools(job) if job.over_mcp else function_tools(job)
    options: ChatOptions[Any] = {"temperature": job.temperature}
    if job.output_schema:
        options["response_format"] = record_model(job.output_schema)
    if job.variant == "trimming":
        settings["compaction_strategy"] = SelectiveToolCallCompactionStrategy(keep_last_tool_call_groups=3)
        if job.protocol == "responses":
            options["store"] = False  # it cannot trim a history that the provider keeps
    if job.conversation and job.uses("failed-turns"):
        settings["require_per_service_call_history_persistence"] = True
        if job.protocol == "responses":
            options["store"] = False  # or the session goes on from a reply whose call has no result
    middleware: list[MiddlewareTypes] = [*hardened.middleware(job)]
    if job.is_guarded or records_intent(job):
        middleware.append(Guard(job))
    return Agent(
        chat_client(job),
        instructions=job.instructions,
        tools=[*tools, *delegates],
        default_options=options,
        middleware=middleware,
        **settings,
    )


def function_tools(job: Job) -> Sequence[FunctionTool]:
    return [
        tool(function, approval_mode="always_require" if spec.needs_approval else "never_require")
        for spec, function in zip(job.tools, typed_functions(job), strict=True)
    ]


def mcp_tools(job: Job) -> Sequence[MCPStreamableHTTPTool]:
    if not job.tools:
        return []
    gated: Any = {"always_require_approval": job.gated_tools} if job.may_pause else None
    server = MCPStreamableHTTPTool(name="tools", url=job.mcp_url, approval_mode=gated)
    conversations.close_at_end(server.close)  # the agent connects it
    return [server]


async def run(agent: Agent[Any] | Workflow, job: Job) -> Answer | Pause:
    if isinstance(agent, Workflow):
        return await _workflow_turn(agent, job)
    if saved := conversations.load(job):
        session = AgentSession.from_dict(saved)
        if job.uses("failed-turns"):
            hardened.close_interrupted_calls(session)
        return await _turn(agent, job, job.input, session)
    return await _turn(agent, job, job.input, agent.create_session() if job.has_state else None)


async def resume(agent: Agent[Any] | Workflow, job: Job) -> Answer | Pause:
    assert job.resume
    if isinstance(agent, Workflow):
        return await _workflow_turn(agent, job)
    return await _turn(agent, job, *pausing.restore(job.resume))


async def _workflow_turn(workflow: Workflow, job: Job) -> Answer | Pause:
    ending = await teams.run_workflow(workflow, job)
    # A workflow's result has no total of usage.
    return ending if isinstance(ending, Pause) else Answer(ending.text, flag=_flag(ending))


async def _turn(
    agent: Agent[Any], job: Job, message: str | Message, session: AgentSession | None
) -> Answer | Pause:
    response: AgentResponse[Any]
    try:
        if job.stream:
            response = await agent.run(message, session=session, stream=True).get_final_response()
        else:
            response = await agent.run(message, session=session)
    finally:  # with whatever the framework has put into it of a turn that failed
        if session and job.conversation:
            conversations.save(job, session.to_dict())
    counts = response.usage_details or {}
    usage = ReportedUsage(counts.get("input_token_count") or 0, counts.get("output_token_count") or 0)
    if session and response.user_input_requests:
        return pausing.pause(response.user_input_requests, session, usage)
    # Reading the value is what validates the record.
    return Answer(
        response.value.model_dump_json() if response.value else response.text, usage, _flag(response)
    )


def _flag(response: AgentResponse[Any]) -> str | None:
    reason = response.finish_reason
    return None if reason in (None, "stop", "tool_calls") else f"finish_reason={reason}"
