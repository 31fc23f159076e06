import asyncio
import json
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, FunctionAgent
from llama_index.core.callbacks import CallbackManager, TokenCountingHandler
from llama_index.core.llms import LLM
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context, Workflow
from workflows.handler import WorkflowHandler

from arena_worker import conversations
from arena_worker.frameworks.llamaindex import hardened, pausing
from arena_worker.frameworks.llamaindex.models import llm_for
from arena_worker.frameworks.llamaindex.teams import team
from arena_worker.frameworks.llamaindex.tools import function_tool, with_checks
from arena_worker.job import Answer, Job, Pause, ReportedUsage
from arena_worker.typed_tools import record_model


@dataclass(frozen=True)
class Agent:
    workflow: Workflow
    counter: TokenCountingHandler  # a run's result holds no total of usage

    @property
    def usage(self) -> ReportedUsage:
        return ReportedUsage(self.counter.prompt_llm_token_count, self.counter.completion_llm_token_count)


def build(job: Job) -> Agent | Awaitable[Agent]:
    return (
        _over_mcp(job) if job.over_mcp else _with_tools([function_tool(job, spec) for spec in job.tools], job)
    )


async def _over_mcp(job: Job) -> Agent:
    from llama_index.tools.mcp import BasicMCPClient, McpToolSpec  # type: ignore[import-untyped]

    return _with_tools(await McpToolSpec(BasicMCPClient(job.mcp_url)).to_tool_list_async(), job)


def _with_tools(tools: list[FunctionTool], job: Job) -> Agent:
    counter = TokenCountingHandler()
    make = partial(make_agent, llm_for(job, CallbackManager([counter])), tools)
    return Agent(team(job, make) if job.roles else make(job), counter)


def make_agent(
    llm: LLM, tools: list[FunctionTool], job: Job, delegates: Sequence[FunctionTool] = (), **settings: Any
) -> FunctionAgent:
    by_name = {each.metadata.name: each for each in tools}
    own = [with_checks(job, spec, by_name[spec.name]) for spec in job.tools if spec.name in by_name]
    return hardened.agent_class(job)(
        llm=llm,
        system_prompt=job.instructions,
        tools=[*own, *delegates],
        output_cls=record_model(job.output_schema) if job.output_schema else None,
        streaming=job.stream,
        **settings,
    )


async def run(agent: Agent, job: Job) -> Answer | Pause:
    context = (
        conversations.kept(job, lambda: _context(agent, conversations.load(job)))
        if job.conversation
        else None
    )
    handler = agent.workflow.run(user_msg=job.input, ctx=context, max_iterations=job.max_calls)
    try:
        return await _follow(handler, agent, job)
    except asyncio.CancelledError:
        # The same Context would resume the cancelled run beside the next turn, and the two would race.
        fresh = Context(agent.workflow)
        await fresh.store.set("memory", await handler.ctx.store.get("memory", default=None))
        if job.uses("failed-turns"):
            await hardened.keep_cancelled_turn(handler.ctx)
        conversations.keep(job, fresh)
        raise


async def resume(agent: Agent, job: Job) -> Answer | Pause:
    assert job.resume
    context = conversations.kept(job, partial(_context, agent, job.resume.state))
    return await _follow(agent.workflow.run(ctx=context), agent, job)


def _context(agent: Agent, saved: dict[str, Any] | None) -> Context:
    return Context.from_dict(agent.workflow, saved) if saved else Context(agent.workflow)


async def _follow(handler: WorkflowHandler, agent: Agent, job: Job) -> Answer | Pause:
    try:
        if job.may_pause and (pending := await pausing.awaiting_approval(handler, job.resume)):
            return Pause(pending, await pausing.suspend(handler), agent.usage)
        output: AgentOutput = await handler
    except asyncio.CancelledError:  # the workflow has a task of its own
        await handler.cancel_run()
        raise
    if job.restarts or (job.conversation and job.may_pause):
        conversations.save(job, handler.ctx.to_dict())
    record = output.structured_response  # where it could not make one, it only warns, and leaves this None
    return Answer(str(output) if record is None else json.dumps(record), agent.usage, _flag(output))


def _flag(output: AgentOutput) -> str | None:
    """Only Anthropic's streams leave their ending on the message. Otherwise it is in the raw reply alone."""
    reason = output.response.additional_kwargs.get("stop_reason")
    return None if reason in (None, "end_turn", "stop_sequence", "tool_use") else f"stop_reason={reason}"
