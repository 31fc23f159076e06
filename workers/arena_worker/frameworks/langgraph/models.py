"""The chat model for each protocol."""

from langchain.chat_models import BaseChatModel
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from arena_worker.frameworks.langgraph.hardened import sending_reasoning
from arena_worker.job import Job


def chat_model(job: Job) -> BaseChatModel:
    # stream_usage and require_finish_signal are on at the provider's own address, and off at the gateway's.
    as_at_home = None if job.profile == "custom_url" else True
    if job.protocol == "messages":
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic(
            model_name=job.model,
            base_url=job.trial_url,
            api_key=SecretStr(job.api_key),
            temperature=job.temperature,
            timeout=job.timeout,
            stop=None,
            streaming=job.stream,
            require_finish_signal=as_at_home,
        )
    if job.is_deepseek:
        from langchain_deepseek import ChatDeepSeek

        model_class = sending_reasoning(ChatDeepSeek) if job.uses("reasoning") else ChatDeepSeek
        return model_class(
            model=job.model,
            base_url=job.base_url,
            api_key=SecretStr(job.api_key),
            temperature=job.temperature,
            timeout=job.timeout,
            streaming=job.stream,
        )
    return ChatOpenAI(
        model=job.model,
        base_url=job.base_url,
        api_key=SecretStr(job.api_key),
        temperature=job.temperature,
        timeout=job.timeout,
        use_responses_api=job.protocol == "responses",
        streaming=job.stream,
        stream_usage=as_at_home,
        require_finish_signal=as_at_home,
    )
