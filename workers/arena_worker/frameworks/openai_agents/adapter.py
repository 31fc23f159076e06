from agents import (
    Agent,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    function_tool,
)
from agents.run import DEFAULT_MAX_TURNS

from arena_worker.frameworks.openai_agents import hardened
from arena_worker.frameworks.openai_agents.guard import guard
from arena_worker.frameworks.openai_agents.models import model_for, settings_for
from arena_worker.frameworks.openai_agents.teams import team
from arena_worker.intent import records_intent
from arena_worker.job import Answer, Job, Pause, PendingCall, ReportedUsage
from arena_worker.typed_tools import record_model, typed_functions


def build(job: Job) -> Agent[None]:
    return team(job, make_agent) if job.roles else make_agent(job, "assistant")


def make_agent(job: Job, name: str) -> Agent[None]:
    guardrails = [guard(job)] if job.is_guarded or records_intent(job) else None
    return Agent(
        name=name,
        instructions=job.instructions,
        model=model_for(job),
        model_settings=settings_for(job),
        tools=[
            function_tool(function, needs_approval=spec.needs_approval, tool_input_guardrails=guardrails)
            for spec, function in zip(job.tools, typed_functions(job), strict=True)
        ],
        output_type=record_model(job.output_schema) if job.output_schema else None,
    )


async def run(agent: Agent[None], job: Job) -> Answer | Pause:
    return await _run_from(job.input, agent, job)


async def resume(agent: Agent[None], job: Job) -> Answer | Pause:
    assert job.resume
    state = await RunState.from_json(agent, job.resume.state)
    for call in state.get_interruptions():
        if job.resume.approved[str(call.call_id)]:
            state.approve(call)
        else:
            state.reject(call, rejection_message=job.resume.reason)
    return await _run_from(state, agent, job)


async def _run_from(start: str | RunState[None], agent: Agent[None], job: Job) -> Answer | Pause:
    max_turns = job.max_calls or DEFAULT_MAX_TURNS
    config = hardened.run_config(job)
    hooks = hardened.AskAgainIfEmpty() if job.uses("empty-reply") else None
    result: RunResult | RunResultStreaming
    if job.stream:
        result = Runner.run_streamed(agent, start, max_turns=max_turns, run_config=config, hooks=hooks)
        async for _ in result.stream_events():
            pass
    else:
        result = await Runner.run(agent, start, max_turns=max_turns, run_config=config, hooks=hooks)
    counts = result.context_wrapper.usage
    usage = ReportedUsage(counts.input_tokens, counts.output_tokens)
    if result.interruptions:
        pending = [PendingCall(str(call.call_id), str(call.name)) for call in result.interruptions]
        return Pause(pending, result.to_state().to_json(), usage)
    # Its result has no flag: it raises, or says nothing of how the reply ended.
    return Answer(result.final_output.model_dump_json() if job.output_schema else result.final_output, usage)
