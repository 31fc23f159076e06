"""Middleware that answers a denied call itself, so that the tool never runs."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest, wrap_tool_call
from langchain.messages import ToolMessage
from langgraph.types import Command

from arena_worker.intent import already_started
from arena_worker.job import Job

ToolOutcome = ToolMessage | Command[Any]


def guard(job: Job) -> AgentMiddleware[Any, Any]:
    @wrap_tool_call
    async def refuse(
        request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolOutcome]]
    ) -> ToolOutcome:
        call = request.tool_call
        if reason := job.denial(call["name"], call["args"]) or already_started(job, call["name"], call["id"]):
            return ToolMessage(reason, tool_call_id=call["id"], status="error")
        return await handler(request)

    return refuse
