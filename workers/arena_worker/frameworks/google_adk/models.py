"""ADK's model class for each protocol."""

import litellm  # noqa: F401  # ADK would import it during the first trial, against that trial's deadline
from google.adk.integrations.openai import OpenAILlm, OpenAIResponsesLlm
from google.adk.models import BaseLlm
from google.adk.models.lite_llm import LiteLlm
from openai import AsyncOpenAI

from arena_worker.job import Job


def model(job: Job) -> BaseLlm:
    if job.protocol == "chat" and job.profile != "openai_llm":
        name = f"deepseek/{job.model}" if job.is_deepseek else f"openai/{job.model}"
        return LiteLlm(name, api_base=job.base_url, api_key=job.api_key, timeout=job.timeout)
    if job.protocol != "messages":
        client = AsyncOpenAI(base_url=job.base_url, api_key=job.api_key, timeout=job.timeout)
        model_class = OpenAIResponsesLlm if job.protocol == "responses" else OpenAILlm
        return model_class(model=job.model, client=client)

    from anthropic import AsyncAnthropic
    from google.adk.models.anthropic_llm import AnthropicLlm

    return AnthropicLlm(
        model=job.model,
        client=AsyncAnthropic(base_url=job.trial_url, api_key=job.api_key, timeout=job.timeout),
    )
