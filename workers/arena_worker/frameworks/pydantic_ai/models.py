"""The model for each protocol."""

from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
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
    return model_class(
        job.model,
        provider=OpenAIProvider(base_url=job.base_url, api_key=job.api_key),
        profile=hardened.PROFILE if job.hardened else None,
    )
