"""Settings and hooks for production."""

from typing import NoReturn

from agno.agent import RunOutput
from agno.exceptions import CheckTrigger, OutputCheckError
from agno.models.deepseek import DeepSeek
from agno.models.openai import OpenAIChat
from agno.run import RunContext
from agno.team import TeamRunOutput
from pydantic import BaseModel

RETRIES = 1  # for the model's retries=. Agent(retries=) would start the run again, and its tools with it.


def chat_class(model: str) -> type[OpenAIChat]:
    """DeepSeek wants `reasoning_content` back, and OpenAIChat does not send it."""
    return DeepSeek if model.startswith("deepseek") else OpenAIChat


def check_answer(run_output: RunOutput | TeamRunOutput, run_context: RunContext) -> None:
    """For `post_hooks=`. Agno returns an empty answer, or a record that it could not parse, as a success."""
    if not run_output.content:
        _reject(run_output, "The answer was empty.")
    if run_context.output_schema and not isinstance(run_output.content, BaseModel):
        _reject(run_output, "The answer does not fit the output schema.")


def _reject(output: RunOutput | TeamRunOutput, reason: str) -> NoReturn:
    output.content = None  # only then does Agno put the error's text there
    raise OutputCheckError(reason, check_trigger=CheckTrigger.OUTPUT_NOT_ALLOWED)
