"""ADK's model class for each protocol."""

import litellm  # noqa: F401  # ADK would import it during the first trial, against that trial's deadline
from google.adk.integrations.openai import OpenAIResponsesLlm
from google.adk.models import BaseLlm
from google.adk.models.lite_llm import LiteLlm
from openai import AsyncOpenAI

from arena_worker.job import Job


def model(job: Job) -> BaseLlm:
    if job.protocol == "chat":
        return LiteLlm(f"openai/{job.model}", api_base=job.base_url, api_key=job.api_key, timeout=job.timeout)
    if job.protocol == "responses":
        return OpenAIResponsesLlm(
            model=job.model,
            client=AsyncOpenAI(base_url=job.base_url, api_key=job.api_key, timeout=job.timeout),
        )

    from anthropic import AsyncAnthropic
    from google.adk.models.anthropic_llm import AnthropicLlm

    return AnthropicLlm(
        model=job.model,
        client=AsyncAnthropic(base_url=job.trial_url, api_key=job.api_key, timeout=job.timeout),
    )
