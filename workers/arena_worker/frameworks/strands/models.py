"""The model for each protocol. An agent that is given none goes to Bedrock."""

from strands.models import Model
from strands.models.openai_responses import OpenAIResponsesModel

from arena_worker.frameworks.strands import hardened
from arena_worker.job import Job


def model_for(job: Job) -> Model:
    client_args = {"base_url": job.base_url, "api_key": job.api_key, "timeout": job.timeout}
    if job.protocol == "messages":
        from strands.models.anthropic import AnthropicModel

        # It raises if it is given a temperature, which this version of Anthropic's API does not take.
        return AnthropicModel(client_args=client_args | {"base_url": job.trial_url}, model_id=job.model)
    params = {"temperature": job.temperature}
    if job.protocol == "responses":
        return OpenAIResponsesModel(client_args=client_args, model_id=job.model, params=params)
    model_class = hardened.chat_model(job)  # OpenAIModel, as shipped
    return model_class(client_args=client_args, model_id=job.model, params=params, stream=job.stream)
