"""The LLM for each protocol."""

from typing import Any

from llama_index.core.callbacks import CallbackManager
from llama_index.core.llms import LLM, LLMMetadata
from llama_index.llms.openai import OpenAI, OpenAIResponses
from llama_index.llms.openai.utils import ALL_AVAILABLE_MODELS

from arena_worker.job import Job

_UNLISTED_WINDOW = 128_000  # it only sizes the agent's memory


def llm_for(job: Job, callbacks: CallbackManager) -> LLM:
    settings: dict[str, Any] = {
        "model": job.model,
        "temperature": job.temperature,
        "timeout": job.timeout,
        "api_key": job.api_key,
        "callback_manager": callbacks,
    }
    llm_class: type[LLM]
    if job.protocol == "messages":
        from llama_index.llms.anthropic import Anthropic
        from llama_index.llms.anthropic.utils import CLAUDE_MODELS

        llm_class, is_listed = Anthropic, job.model in CLAUDE_MODELS
        settings["base_url"] = job.trial_url
    else:
        llm_class = OpenAIResponses if job.protocol == "responses" else OpenAI
        is_listed = job.model in ALL_AVAILABLE_MODELS
        settings["api_base"] = job.base_url
    if not is_listed:
        llm_class = type(llm_class.__name__, (_Unlisted, llm_class), {})
    return llm_class(**settings)


class _Unlisted:
    """Each LLM looks its model up in a table, and raises on a name that is not there."""

    model: str

    @property
    def metadata(self) -> LLMMetadata:
        return LLMMetadata(
            model_name=self.model,
            context_window=_UNLISTED_WINDOW,
            is_chat_model=True,
            is_function_calling_model=True,
        )
