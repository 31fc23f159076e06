"""What ADK needs in production: plugins for the App, and a check of the run's last event."""

from google.adk.agents.callback_context import CallbackContext
from google.adk.events import Event
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin, ReflectAndRetryModelPlugin, ReflectAndRetryToolPlugin
from google.genai.types import FinishReason

from arena_worker.errors import AgentError
from arena_worker.job import Job

# The model plugin retries only a reply that has an error code, so STOP means an empty reply here.
_RETRIED = {
    "bad-calls": FinishReason.MALFORMED_FUNCTION_CALL,
    "cut-reply": FinishReason.MAX_TOKENS,
    "empty-reply": FinishReason.STOP,
}


def plugins(job: Job) -> list[BasePlugin]:
    chosen: list[BasePlugin] = []
    if job.uses("cut-reply"):
        chosen.append(MarkCutReplies("mark_cut_replies"))
    if job.uses("empty-reply"):
        chosen.append(MarkEmptyReplies("mark_empty_replies"))
    if retried := [reason for cure, reason in _RETRIED.items() if job.uses(cure)]:
        chosen.append(ReflectAndRetryModelPlugin(on_model_errors=retried))
    if job.uses("tool-errors"):
        chosen.append(ReflectAndRetryToolPlugin())
    return chosen


def check(last: Event, job: Job) -> None:
    """Raises for an error code that the model plugin did not retry."""
    if last.error_code and any(map(job.uses, _RETRIED)):
        raise AgentError(f"{last.error_code}: {last.error_message}")


class MarkCutReplies(BasePlugin):
    """Gives an error code to a cut reply that reaches the plugins without one."""

    async def after_model_callback(
        self, *, callback_context: CallbackContext, llm_response: LlmResponse
    ) -> None:
        is_unmarked = not (llm_response.partial or llm_response.error_code)
        if is_unmarked and llm_response.finish_reason in (FinishReason.MAX_TOKENS, None):
            llm_response.error_code = "UNFINISHED_REPLY"


class MarkEmptyReplies(BasePlugin):
    """Gives an error code to an empty reply, which ADK itself marks only after the plugins have run."""

    async def after_model_callback(
        self, *, callback_context: CallbackContext, llm_response: LlmResponse
    ) -> None:
        is_unmarked = not (llm_response.partial or llm_response.error_code)
        parts = (llm_response.content and llm_response.content.parts) or []
        if is_unmarked and not any(part.text or part.function_call for part in parts):
            llm_response.error_code = "EMPTY_REPLY"
