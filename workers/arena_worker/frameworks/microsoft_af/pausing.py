"""Approval requests. The state is the session, and the requests that the decisions must answer."""

from typing import Any

from agent_framework import AgentSession, Content, Message

from arena_worker.job import Pause, PendingCall, ReportedUsage, Resume


def pause(requests: list[Content], session: AgentSession, usage: ReportedUsage | None) -> Pause:
    pending = [
        PendingCall(str(request.id), str(request.function_call.name))
        for request in requests
        if request.function_call
    ]
    state: dict[str, Any] = {"session": session.to_dict(), "requests": [each.to_dict() for each in requests]}
    return Pause(pending, state, usage)


def restore(resume: Resume) -> tuple[Message, AgentSession]:
    # A response takes no reason: the framework tells the model of a rejection in its own words.
    requests = [Content.from_dict(request) for request in resume.state["requests"]]
    decisions = [each.to_function_approval_response(resume.approved[str(each.id)]) for each in requests]
    return Message("user", decisions), AgentSession.from_dict(resume.state["session"])
