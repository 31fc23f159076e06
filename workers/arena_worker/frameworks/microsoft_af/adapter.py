from typing import Any

from agent_framework import Agent, tool
from agent_framework.openai import OpenAIChatCompletionClient
from openai import AsyncOpenAI

from arena_worker.job import Job
from arena_worker.typed_tools import typed_functions


def build(job: Job) -> Agent[Any]:
    client = OpenAIChatCompletionClient(
        job.model,
        async_client=AsyncOpenAI(base_url=job.base_url, api_key=job.api_key, timeout=job.timeout),
        # After its last round it makes one more call, to force an answer.
        function_invocation_configuration={"max_iterations": job.max_calls - 1},
    )
    return Agent(
        client,
        instructions=job.instructions,
        tools=[tool(function) for function in typed_functions(job)],
        default_options={"temperature": job.temperature},
    )


async def run(agent: Agent[Any], job: Job) -> str:
    response = await agent.run(job.input)
    return response.text
