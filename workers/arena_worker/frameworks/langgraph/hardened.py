"""Middleware for production. Put it first in the list, so that its `after_model` hook runs last."""

from collections.abc import Callable
from typing import Any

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
from langchain.messages import AIMessage
from langgraph.runtime import Runtime

from arena_worker.errors import AgentError


class UnusableReply(AgentError):
    pass


def middleware() -> list[AgentMiddleware[Any, Any]]:
    return [
        ToolErrorMiddleware(lambda error, request: f"The tool failed with {type(error).__name__}."),
        report_invalid_calls,
        # By default the last error would become the agent's answer.
        ModelRetryMiddleware(retry_on=(UnusableReply,), on_failure="error"),
        reject_unusable_reply,
        ModelRefusalMiddleware(),
    ]


@after_model(can_jump_to=["model"])
def report_invalid_calls(state: AgentState[Any], runtime: Runtime[Any]) -> dict[str, Any] | None:
    """The agent reports a malformed call in its next request, but makes none unless another call was good."""
    reply = state["messages"][-1]
    if isinstance(reply, AIMessage) and reply.invalid_tool_calls and not reply.tool_calls:
        return {"jump_to": "model"}
    return None


@wrap_model_call
def reject_unusable_reply(
    request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
) -> ModelResponse[Any]:
    response = handler(request)
    reply = response.result[0]
    if reply.response_metadata.get("normalized_finish_reason") == "length":
        raise UnusableReply("The reply was cut short by the token limit.")
    if isinstance(reply, AIMessage) and not (reply.text or reply.tool_calls or reply.invalid_tool_calls):
        raise UnusableReply("The reply was empty.")
    return response
