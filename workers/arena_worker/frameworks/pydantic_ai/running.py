"""One run of an agent under the job's call cap, streamed or not."""

from collections.abc import AsyncIterable
from typing import Any

from pydantic_ai import Agent, AgentRunResult, AgentStreamEvent, RunContext, UsageLimits

from arena_worker.job import Job


async def run_agent(
    agent: Agent[None, Any], job: Job, prompt: str | None, **options: Any
) -> AgentRunResult[Any]:
    async with agent:
        result: AgentRunResult[Any] = await agent.run(
            prompt,
            usage_limits=limits(job),
            # Not run_stream, which takes the first text for the answer even when tool calls follow it.
            event_stream_handler=_read_events if job.stream else None,
            **options,
        )
    return result


def limits(job: Job) -> UsageLimits | None:
    return UsageLimits(request_limit=job.max_calls) if job.max_calls else None


async def _read_events(ctx: RunContext[None], events: AsyncIterable[AgentStreamEvent]) -> None:
    async for _ in events:
        pass
