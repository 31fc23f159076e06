import litellm  # noqa: F401  # ADK would import it during the first trial, against that trial's deadline
from google.adk.agents import LlmAgent
from google.adk.agents.run_config import RunConfig
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.genai import types

from arena_worker.errors import AgentError
from arena_worker.job import Job
from arena_worker.typed_tools import typed_functions


def build(job: Job) -> InMemoryRunner:
    agent = LlmAgent(
        name="assistant",
        model=LiteLlm(f"openai/{job.model}", api_base=job.base_url, api_key=job.api_key, timeout=job.timeout),
        instruction=job.instructions,
        tools=[*typed_functions(job)],
        generate_content_config=types.GenerateContentConfig(temperature=job.temperature),
    )
    return InMemoryRunner(agent)


async def run(runner: InMemoryRunner, job: Job) -> str:
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="user")
    events = [
        event
        async for event in runner.run_async(
            user_id="user",
            session_id=session.id,
            new_message=types.UserContent(job.input),
            run_config=RunConfig(max_llm_calls=job.max_calls),
        )
    ]
    last = events[-1]
    # ADK reports some failures only as the run's last event.
    if last.error_code:
        raise AgentError(f"{last.error_code}: {last.error_message}")
    parts = (last.content and last.content.parts) or []
    return "".join(part.text for part in parts if part.text and not part.thought)
