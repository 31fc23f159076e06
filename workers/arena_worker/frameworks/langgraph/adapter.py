from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
)
from langchain.messages import AIMessage, AnyMessage
from langchain.tools import BaseTool, tool
from langchain_core.callbacks import UsageMetadataCallbackHandler

from arena_worker.frameworks.langgraph import hardened, pausing
from arena_worker.frameworks.langgraph.guard import guard
from arena_worker.frameworks.langgraph.models import chat_model
from arena_worker.frameworks.langgraph.teams import TEAMS
from arena_worker.intent import records_intent
from arena_worker.job import Answer, Job, Pause, ReportedUsage
from arena_worker.typed_tools import needs_alias, record_model, typed_functions


def build(job: Job) -> Any:
    return _over_mcp(job) if job.over_mcp else _with_tools(function_tools(job), job)


async def _over_mcp(job: Job) -> Any:
    from langchain.mcp import MCPAdapter

    async with MCPAdapter(job.mcp_url) as server:
        return _with_tools(await server.list_tools(), job)


def _with_tools(tools: list[BaseTool], job: Job) -> Any:
    return TEAMS[job.variant](job, partial(make_agent, tools)) if job.roles else make_agent(tools, job)


def make_agent(tools: list[BaseTool], job: Job, delegates: Sequence[BaseTool] = ()) -> Any:
    middleware: list[AgentMiddleware[Any, Any]] = hardened.middleware(job)
    if job.max_calls:
        middleware.append(ModelCallLimitMiddleware(run_limit=job.max_calls, exit_behavior="error"))
    if job.may_pause:
        middleware.append(HumanInTheLoopMiddleware({spec.name: spec.needs_approval for spec in job.tools}))
    if job.is_guarded or records_intent(job):
        middleware.append(guard(job))
    if job.variant == "trimming":
        middleware.append(ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=2500, keep=3)]))
    return create_agent(
        chat_model(job),
        tools=[*(each for each in tools if each.name in job.tool_names), *delegates],
        system_prompt=job.instructions,
        middleware=middleware,
        response_format=record_model(job.output_schema) if job.output_schema else None,
    )


async def run(agent: Any, job: Job) -> Answer | Pause:
    return await _invoke(agent, job, {"messages": [{"role": "user", "content": job.input}]})


async def resume(agent: Any, job: Job) -> Answer | Pause:
    assert job.resume
    return await _invoke(agent, job, pausing.decisions(job.resume))


async def _invoke(agent: Any, job: Job, start: object) -> Answer | Pause:
    counter = UsageMetadataCallbackHandler()
    async with pausing.checkpointed(agent, job) if job.has_state else nullcontext(agent) as graph:
        state = await graph.ainvoke(start, {"callbacks": [counter]})
    usage = ReportedUsage(
        sum(counts["input_tokens"] for counts in counter.usage_metadata.values()),
        sum(counts["output_tokens"] for counts in counter.usage_metadata.values()),
    )
    if "__interrupt__" in state:
        return pausing.pause(state["__interrupt__"], usage)
    record, last = state.get("structured_response"), state["messages"][-1]
    return Answer(record.model_dump_json() if record else last.text, usage, _flag(last))


def _flag(last: AnyMessage) -> str | None:
    reason = last.response_metadata.get("normalized_finish_reason")
    if reason not in (None, "stop", "tool_call"):
        return f"normalized_finish_reason={reason}"
    return "invalid_tool_calls" if isinstance(last, AIMessage) and last.invalid_tool_calls else None


def function_tools(job: Job) -> list[BaseTool]:
    # @tool drops a parameter's alias, so a tool that needs one is given its schema.
    return [
        tool(function, args_schema=spec.parameters if needs_alias(spec) else None)
        for spec, function in zip(job.tools, typed_functions(job), strict=True)
    ]
