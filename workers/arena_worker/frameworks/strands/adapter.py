from collections.abc import Sequence
from typing import Any

from strands import Agent, InterventionHandler, tool
from strands.agent import AgentResult
from strands.agent.conversation_manager import NullConversationManager
from strands.context_manager import ContextManager, Offload
from strands.multiagent import Swarm
from strands.multiagent.graph import Graph
from strands.types.agent import Limits
from strands.types.interrupt import InterruptResponseContent
from strands.types.tools import AgentTool

from arena_worker import conversations
from arena_worker.frameworks.strands import hardened, pausing, teams
from arena_worker.frameworks.strands.guard import Guard
from arena_worker.frameworks.strands.models import model_for
from arena_worker.frameworks.strands.tools import typed_function
from arena_worker.job import Answer, Job, Pause, ReportedUsage
from arena_worker.typed_tools import record_model

Runnable = Agent | Graph | Swarm


def build(job: Job) -> Runnable:
    return teams.team(job, make_agent) if job.roles else make_agent(job, session_manager=pausing.session(job))


def make_agent(job: Job, delegates: Sequence[AgentTool] = (), **settings: Any) -> Agent:
    # Otherwise a nested model arrives as a dict, with its aliases lost and None for each field left out.
    tools: list[Any] = (
        mcp_clients(job)
        if job.over_mcp
        else [tool(typed_input=True)(typed_function(job, spec)) for spec in job.tools]
    )
    interventions: list[InterventionHandler] = [Guard(job)] if job.is_guarded else []
    if job.may_pause:
        interventions.append(pausing.approval(job))
        if job.uses("at-most-once"):
            interventions.append(hardened.AtMostOnce(job))
    if job.variant == "trimming":
        drop_old_results = Offload.drop("tool_results").when(preserve_recent=3)
        settings["context_manager"] = ContextManager(strategies=[drop_old_results])
    if job.uses("whole-history") and job.variant != "trimming":
        settings["conversation_manager"] = NullConversationManager()
    agent = Agent(
        model=model_for(job),
        system_prompt=job.instructions,
        tools=[*tools, *delegates],
        structured_output_model=record_model(job.output_schema) if job.output_schema else None,
        interventions=interventions,
        hooks=[hardened.reject_empty_reply] if job.uses("empty-reply") else None,
        **settings,
    )
    conversations.close_at_end(agent.cleanup)
    return agent


def mcp_clients(job: Job) -> list[Any]:
    from strands.tools.mcp import MCPClient

    return [MCPClient(url=job.mcp_url)] if job.tools else []


async def run(agent: Runnable, job: Job) -> Answer | Pause:
    return await _invoke(agent, job, job.input)


async def resume(agent: Runnable, job: Job) -> Answer | Pause:
    assert job.resume
    return await _invoke(agent, job, pausing.decisions(job.resume))


async def _invoke(agent: Runnable, job: Job, prompt: str | list[InterruptResponseContent]) -> Answer | Pause:
    agent = conversations.agent_of(job, agent, build)  # an Agent holds one conversation
    result = await agent.invoke_async(prompt, limits=Limits(turns=job.max_calls) if job.max_calls else None)
    # Unlike result.metrics, this counts sub-agents too.
    assert result.invocation_context
    counts = result.invocation_context.usage
    usage = ReportedUsage(counts["inputTokens"], counts["outputTokens"])
    if result.interrupts:
        return pausing.pause(result.interrupts, usage)
    if not isinstance(result, AgentResult):
        if flag := teams.flag(result):
            return Answer("", usage, flag)
        result = teams.last_result(result)
    is_normal = result.stop_reason in ("end_turn", "stop_sequence", "tool_use")
    text = str(result).removesuffix("\n")  # str() ends each block of text with a newline
    return Answer(text, usage, None if is_normal else f"stop_reason={result.stop_reason}")
