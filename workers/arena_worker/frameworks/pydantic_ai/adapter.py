from pydantic_ai import Agent, ModelSettings, Tool, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from arena_worker.job import Job
from arena_worker.typed_tools import typed_functions


def build(job: Job) -> Agent[None, str]:
    provider = OpenAIProvider(base_url=job.base_url, api_key=job.api_key)
    return Agent(
        OpenAIChatModel(job.model, provider=provider),
        instructions=job.instructions,
        tools=[Tool(function) for function in typed_functions(job)],
        model_settings=ModelSettings(temperature=job.temperature, timeout=job.timeout),
    )


async def run(agent: Agent[None, str], job: Job) -> str:
    async with agent:
        result = await agent.run(job.input, usage_limits=UsageLimits(request_limit=job.max_calls))
    return result.output
