"""The model for each protocol."""

from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai import OpenAIProvider

from arena_worker.frameworks.pydantic_ai import hardened
from arena_worker.job import Job


def model_for(job: Job) -> Model:
    if job.protocol == "messages":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(
            job.model, provider=AnthropicProvider(base_url=job.trial_url, api_key=job.api_key)
        )
    model_class = OpenAIResponsesModel if job.protocol == "responses" else OpenAIChatModel
    provider_class = DeepSeekProvider if job.is_deepseek else OpenAIProvider
    return model_class(
        job.model,
        provider=provider_class(base_url=job.base_url, api_key=job.api_key),
        profile=hardened.PROFILE if job.uses("cut-reply") else None,
    )
