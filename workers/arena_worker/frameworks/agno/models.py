"""The model for each protocol."""

from typing import Any

from agno.models.base import Model
from agno.models.deepseek import DeepSeek
from agno.models.openai import OpenAIChat, OpenAIResponses

from arena_worker.frameworks.agno import hardened
from arena_worker.job import Job


def model_for(job: Job) -> Model:
    model_class: type[Model]
    address: dict[str, Any] = {"base_url": job.base_url}
    if job.protocol == "messages":
        from agno.models.anthropic import Claude

        model_class, address = Claude, {"client_params": {"base_url": job.trial_url}}
    elif job.protocol == "responses":
        model_class = OpenAIResponses
    else:
        model_class = DeepSeek if job.is_deepseek else OpenAIChat
    if job.uses("refusal"):
        model_class = hardened.returning_refusals(model_class)
    if job.uses("cut-reply"):
        model_class = hardened.refusing_cut_replies(model_class)
    if job.uses("empty-reply"):
        model_class = hardened.refusing_empty_replies(model_class)
    settings = {"api_key": job.api_key, "temperature": job.temperature, "timeout": job.timeout, **address}
    return model_class(id=job.model, retries=hardened.retries(job), **settings)
