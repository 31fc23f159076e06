"""The model for each protocol, and its settings."""

import httpx2
from agents import Model, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel
from openai import AsyncOpenAI, DefaultAsyncHttpxClient, omit

from arena_worker.job import Job


def model_for(job: Job) -> Model:
    if _names_openai(job):
        # The SDK rejects a stream that is cut short only if its client names OpenAI's own address.
        client = AsyncOpenAI(
            base_url="https://api.openai.com/v1",
            http_client=DefaultAsyncHttpxClient(transport=_ToGateway(job.trial_url)),
            api_key=job.api_key,
            timeout=job.timeout,
        )
    else:
        client = AsyncOpenAI(base_url=job.base_url, api_key=job.api_key, timeout=job.timeout)
    model_class = OpenAIResponsesModel if job.protocol == "responses" else OpenAIChatCompletionsModel
    return model_class(job.model, client)


def settings_for(job: Job) -> ModelSettings:
    # That address also adds two fields, which another provider behind the gateway may refuse.
    left_out = {"store": omit, "prompt_cache_key": omit} if _names_openai(job) else None
    return ModelSettings(temperature=job.temperature, extra_body=left_out)


def _names_openai(job: Job) -> bool:
    return job.protocol == "chat" and job.stream and job.profile != "custom_url"


class _ToGateway(httpx2.AsyncHTTPTransport):
    """Delivers every request to the gateway, whatever host it names."""

    def __init__(self, trial_url: str) -> None:
        super().__init__()
        self._trial_url = trial_url

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        request.url = httpx2.URL(self._trial_url + request.url.raw_path.decode())
        request.headers["host"] = request.url.netloc.decode()
        return await super().handle_async_request(request)
