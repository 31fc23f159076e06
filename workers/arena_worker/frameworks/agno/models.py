"""The model for each protocol."""

from agno.models.base import Model
from agno.models.openai import OpenAIChat, OpenAIResponses

from arena_worker.frameworks.agno import hardened
from arena_worker.job import Job


def model_for(job: Job) -> Model:
    # On a stream, a retry is joined to what had come before the failure.
    retries = hardened.RETRIES if job.hardened and not job.stream else Model.retries
    if job.protocol == "messages":
        from agno.models.anthropic import Claude

        return Claude(
            id=job.model,
            api_key=job.api_key,
            temperature=job.temperature,
            timeout=job.timeout,
            retries=retries,
            client_params={"base_url": job.trial_url},
        )
    chat_class = hardened.chat_class(job.model) if job.hardened else OpenAIChat
    model_class = OpenAIResponses if job.protocol == "responses" else chat_class
    return model_class(
        id=job.model,
        base_url=job.base_url,
        api_key=job.api_key,
        temperature=job.temperature,
        timeout=job.timeout,
        retries=retries,
    )
