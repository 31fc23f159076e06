"""Middleware for production. Put it first in the list, so that its `after_model` hook runs last."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelRefusalMiddleware,
    ModelRequest,
    ModelResponse,
    ModelRetryMiddleware,
    ToolErrorMiddleware,
    after_model,
    wrap_model_call,
)
from langchain.messages import AIMessage, ToolMessage
from langgraph.runtime import Runtime

from arena_worker.conversations import INTERRUPTED
from arena_worker.errors import AgentError
from arena_worker.job import Job

Model = TypeVar("Model")
Handler = Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]


class UnusableReply(AgentError):
    pass


def middleware(job: Job) -> list[AgentMiddleware[Any, Any]]:
    chosen: list[AgentMiddleware[Any, Any]] = []
    if job.uses("tool-errors"):
        chosen.append(ToolErrorMiddleware(lambda error, _: f"The tool failed with {type(error).__name__}."))
    if job.uses("bad-calls"):
        chosen.append(report_invalid_calls)
    if job.uses("cut-reply") or job.uses("empty-reply"):
        # By default the last error would become the agent's answer.
        chosen.append(ModelRetryMiddleware(retry_on=(UnusableReply,), on_failure="error"))
    if job.uses("empty-reply"):
        chosen.append(reject_empty_reply)
    if job.uses("cut-reply"):
        chosen.append(reject_cut_reply)
    if job.uses("refusal"):
        chosen.append(ModelRefusalMiddleware())
    if job.uses("failed-turns"):
        chosen.append(close_interrupted_calls)
    return chosen


@wrap_model_call
async def close_interrupted_calls(request: ModelRequest[Any], handler: Handler) -> ModelResponse[Any]:
    """A cancelled turn leaves its call in the thread with no result, which providers refuse."""
    answered = {each.tool_call_id for each in request.messages if isinstance(each, ToolMessage)}
    messages = []
    for message in request.messages:
        calls = message.tool_calls if isinstance(message, AIMessage) else []
        unanswered = (call["id"] for call in calls if call["id"] not in answered)
        messages += [message, *(ToolMessage(INTERRUPTED, tool_call_id=each) for each in unanswered)]
    return await handler(request.override(messages=messages))


@after_model(can_jump_to=["model"])
def report_invalid_calls(state: AgentState[Any], runtime: Runtime[Any]) -> dict[str, Any] | None:
    """The agent reports a malformed call in its next request, but makes none unless another call was good."""
    reply = state["messages"][-1]
    if isinstance(reply, AIMessage) and reply.invalid_tool_calls and not reply.tool_calls:
        return {"jump_to": "model"}
    return None


@wrap_model_call
async def reject_cut_reply(request: ModelRequest[Any], handler: Handler) -> ModelResponse[Any]:
    response = await handler(request)
    if response.result[0].response_metadata.get("normalized_finish_reason") == "length":
        raise UnusableReply("The reply was cut short by the token limit.")
    return response


@wrap_model_call
async def reject_empty_reply(request: ModelRequest[Any], handler: Handler) -> ModelResponse[Any]:
    response = await handler(request)
    reply = response.result[0]
    if isinstance(reply, AIMessage) and not (reply.text or reply.tool_calls or reply.invalid_tool_calls):
        raise UnusableReply("The reply was empty.")
    return response


def sending_reasoning(model_class: type[Model]) -> type[Model]:
    """ChatDeepSeek keeps a reply's reasoning, and leaves it out of the next request. No hook can add it."""

    class WithReasoning(model_class):  # type: ignore[valid-type, misc]
        def _get_request_payload(self, input_: Any, **kwargs: Any) -> Any:
            payload = super()._get_request_payload(input_, **kwargs)
            for message, sent in zip(input_, payload["messages"], strict=True):
                if reasoning := message.additional_kwargs.get("reasoning_content"):
                    sent["reasoning_content"] = reasoning
            return payload

    return WithReasoning
