"""The chat client for each protocol."""

from typing import Any

from agent_framework import FunctionInvocationConfiguration, SupportsChatGetResponse
from agent_framework.openai import OpenAIChatClient, OpenAIChatCompletionClient
from openai import AsyncOpenAI

from arena_worker.frameworks.microsoft_af import hardened
from arena_worker.job import Job


def chat_client(job: Job) -> SupportsChatGetResponse[Any]:
    # After its last round it makes one more call, to force an answer. It refuses a limit of no rounds.
    limits: FunctionInvocationConfiguration = (
        {"max_iterations": max(job.max_calls - 1, 1)} if job.max_calls else {}
    )
    if job.uses("error-reasons"):
        limits["include_detailed_errors"] = True
    if job.protocol == "messages":
        from agent_framework.anthropic import AnthropicClient
        from anthropic import AsyncAnthropic

        return AnthropicClient(
            model=job.model,
            anthropic_client=AsyncAnthropic(base_url=job.trial_url, api_key=job.api_key, timeout=job.timeout),
            function_invocation_configuration=limits,
        )
    client = AsyncOpenAI(base_url=job.base_url, api_key=job.api_key, timeout=job.timeout)
    if job.protocol == "responses":
        return OpenAIChatClient(job.model, async_client=client, function_invocation_configuration=limits)
    return OpenAIChatCompletionClient(
        job.model,
        async_client=client,
        function_invocation_configuration=limits,
        response_parser=hardened.read_reasoning if job.uses("reasoning") else None,
        message_preparer=hardened.send_reasoning if job.uses("reasoning") else None,
    )
