from agents import Agent, ModelSettings, OpenAIChatCompletionsModel, Runner, function_tool
from openai import AsyncOpenAI

from arena_worker.job import Job
from arena_worker.typed_tools import typed_functions


def build(job: Job) -> Agent[None]:
    client = AsyncOpenAI(base_url=job.base_url, api_key=job.api_key, timeout=job.timeout)
    return Agent(
        name="assistant",
        instructions=job.instructions,
        model=OpenAIChatCompletionsModel(job.model, client),
        model_settings=ModelSettings(temperature=job.temperature),
        tools=[function_tool(function) for function in typed_functions(job)],
    )


async def run(agent: Agent[None], job: Job) -> object:
    result = await Runner.run(agent, job.input, max_turns=job.max_calls)
    return result.final_output
