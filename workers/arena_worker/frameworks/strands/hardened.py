"""A hook, an intervention and a model for production."""

from typing import Any

from strands.hooks import AfterModelCallEvent, BeforeToolCallEvent
from strands.interventions import Deny, InterventionHandler, Proceed
from strands.models.openai import OpenAIModel
from strands.types.content import Messages
from strands.types.streaming import StreamEvent

from arena_worker.errors import AgentError
from arena_worker.intent import already_started
from arena_worker.job import Job


def reject_empty_reply(event: AfterModelCallEvent) -> None:
    """Asks once more, and then raises. A 200 with no output, or with an error, also arrives as empty."""
    reply = event.stop_response
    if reply is None or reply.stop_reason != "end_turn":
        return
    if any(block.get("text") for block in reply.message["content"]):
        return
    if event.attempt_count > 1:
        raise AgentError("The reply was empty.")
    event.retry = True


class AtMostOnce(InterventionHandler):
    """Denies a second start of an approved call. Put it last, so that it sees only calls that will run."""

    name = "at-most-once"

    def __init__(self, job: Job) -> None:
        self.job = job

    def before_tool_call(self, event: BeforeToolCallEvent, **kwargs: Any) -> Proceed | Deny:
        reason = already_started(self.job, event.tool_use["name"], event.tool_use["toolUseId"])
        return Deny(reason=reason) if reason else Proceed()


def chat_model(job: Job) -> type[OpenAIModel]:
    """No hook sees what these two cures need, so they extend the model."""

    class CheckedModel(OpenAIModel):
        def format_chunk(self, event: dict[str, Any], **kwargs: Any) -> StreamEvent:
            # Chat has no such finish reason. Strands puts it in where the reply had none.
            is_unfinished = event["chunk_type"] == "message_stop" and event["data"] == "end_turn"
            if job.uses("cut-reply") and is_unfinished:
                raise AgentError("The reply was cut short.")
            return super().format_chunk(event, **kwargs)

        def format_request(self, messages: Messages, *args: Any, **kwargs: Any) -> dict[str, Any]:
            request = super().format_request(messages, *args, **kwargs)
            if job.uses("reasoning"):
                _send_reasoning(messages, request["messages"])
            return request

    return CheckedModel if job.uses("cut-reply") or job.uses("reasoning") else OpenAIModel


def _send_reasoning(messages: Messages, formatted: list[dict[str, Any]]) -> None:
    """DeepSeek wants the reasoning of a turn back with its calls."""
    turns = [message["content"] for message in messages if any("toolUse" in b for b in message["content"])]
    for blocks, sent in zip(turns, (each for each in formatted if each.get("tool_calls")), strict=True):
        thoughts = [block["reasoningContent"] for block in blocks if "reasoningContent" in block]
        if text := "".join(each["reasoningText"]["text"] for each in thoughts if "reasoningText" in each):
            sent["reasoning_content"] = text
