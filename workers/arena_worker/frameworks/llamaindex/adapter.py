import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, FunctionAgent
from llama_index.core.callbacks import CallbackManager, TokenCountingHandler
from llama_index.core.llms import LLM
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context, Workflow
from workflows.handler import WorkflowHandler

from arena_worker.frameworks.llamaindex import hardened, pausing
from arena_worker.frameworks.llamaindex.models import llm_for
from arena_worker.frameworks.llamaindex.teams import team
from arena_worker.frameworks.llamaindex.tools import function_tool
from arena_worker.job import Answer, Job, Pause, ReportedUsage
from arena_worker.typed_tools import record_model


@dataclass(frozen=True)
class Agent:
    workflow: Workflow
    counter: TokenCountingHandler  # a run's result holds no total of usage

    @property
    def usage(self) -> ReportedUsage:
        return ReportedUsage(self.counter.prompt_llm_token_count, self.counter.completion_llm_token_count)


def build(job: Job) -> Agent:
    counter = TokenCountingHandler()
    llm = llm_for(job, CallbackManager([counter]))
    return Agent(team(job, partial(make_agent, llm)) if job.roles else make_agent(llm, job), counter)


def make_agent(llm: LLM, job: Job, delegates: Sequence[FunctionTool] = (), **settings: Any) -> FunctionAgent:
    return hardened.agent_class(job)(
        llm=llm,
        system_prompt=job.instructions,
        tools=[*(function_tool(job, spec) for spec in job.tools), *delegates],
        output_cls=record_model(job.output_schema) if job.output_schema else None,
        streaming=job.stream,
        **settings,
    )


async def run(agent: Agent, job: Job) -> Answer | Pause:
    return await _follow(agent.workflow.run(user_msg=job.input, max_iterations=job.max_calls), agent, job)


async def resume(agent: Agent, job: Job) -> Answer | Pause:
    assert job.resume
    context: Context = Context.from_dict(agent.workflow, job.resume.state)
    return await _follow(agent.workflow.run(ctx=context), agent, job)


async def _follow(handler: WorkflowHandler, agent: Agent, job: Job) -> Answer | Pause:
    if job.may_pause and (pending := await pausing.awaiting_approval(handler, job.resume)):
        return Pause(pending, await pausing.suspend(handler), agent.usage)
    output: AgentOutput = await handler
    record = output.structured_response  # where it could not make one, it only warns, and leaves this None
    return Answer(str(output) if record is None else json.dumps(record), agent.usage, _flag(output))


def _flag(output: AgentOutput) -> str | None:
    """Only Anthropic's streams leave their ending on the message. Otherwise it is in the raw reply alone."""
    reason = output.response.additional_kwargs.get("stop_reason")
    return None if reason in (None, "end_turn", "stop_sequence", "tool_use") else f"stop_reason={reason}"
