"""Settings and hooks for production."""

from typing import Any

from pydantic_ai import (
    ModelResponse,
    ModelRetry,
    RunContext,
    ToolCallPart,
    ToolDefinition,
    ToolFailed,
)
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.profiles.openai import OpenAIModelProfile

from arena_worker.job import Job

RETRIES = 3  # for Agent(retries=)

# For OpenAIChatModel(profile=). Without it, a stream that just ends is taken for a whole reply.
PROFILE = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)


def hooks(job: Job) -> list[Hooks[None]]:
    cures: dict[str, Hooks[None]] = {
        "tool-errors": Hooks(tool_execute_error=_report_failure),
        "cut-reply": Hooks(after_model_request=_reject_cut_reply),
    }
    return [each for cure, each in cures.items() if job.uses(cure)]


async def _report_failure(
    ctx: RunContext[None],
    /,
    *,
    call: ToolCallPart,
    tool_def: ToolDefinition,
    args: dict[str, Any],
    error: Exception,
) -> Any:
    # Not ModelRetry, which asks the model to repeat a call that may have had its effect.
    raise ToolFailed(f"The tool failed with {type(error).__name__}.") from error


async def _reject_cut_reply(
    ctx: RunContext[None], /, *, request_context: ModelRequestContext, response: ModelResponse
) -> ModelResponse:
    is_cut = response.finish_reason == "length" or response.state == "incomplete"
    if is_cut and not response.tool_calls:  # it refuses a cut call by itself
        raise ModelRetry("Your answer was cut short. Give it again, briefly.")
    return response
