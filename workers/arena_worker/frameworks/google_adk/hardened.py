"""What ADK needs in production: `App(plugins=plugins())`."""

from google.adk.agents.callback_context import CallbackContext
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin, ReflectAndRetryModelPlugin, ReflectAndRetryToolPlugin
from google.genai.types import FinishReason


def plugins() -> list[BasePlugin]:
    # The model plugin retries only a reply that has an error code, so STOP means an empty reply here.
    retried = [FinishReason.MALFORMED_FUNCTION_CALL, FinishReason.MAX_TOKENS, FinishReason.STOP]
    return [
        FlagUnusableReplies("flag_unusable_replies"),
        ReflectAndRetryModelPlugin(on_model_errors=retried),
        ReflectAndRetryToolPlugin(),
    ]


class FlagUnusableReplies(BasePlugin):
    """Gives an error code to the cut and empty replies that reach the plugins without one."""

    async def after_model_callback(
        self, *, callback_context: CallbackContext, llm_response: LlmResponse
    ) -> None:
        if llm_response.partial or llm_response.error_code:
            return
        parts = (llm_response.content and llm_response.content.parts) or []
        if llm_response.finish_reason in (FinishReason.MAX_TOKENS, None):
            llm_response.error_code = "UNFINISHED_REPLY"
        elif not any(part.text or part.function_call for part in parts):
            llm_response.error_code = "EMPTY_REPLY"
