"""Approval requests. The state is the session, and the requests that the decisions must answer."""

from typing import Any

from agent_framework import AgentSession, Content, FileCheckpointStorage, Message, Workflow

from arena_worker.job import Job, Pause, PendingCall, ReportedUsage, Resume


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


def checkpoints(job: Job) -> FileCheckpointStorage:
    """A workflow has no session. It keeps its run in checkpoints, so its state is only the requests."""
    return FileCheckpointStorage(job.folder)


def pause_workflow(requests: dict[str, Content]) -> Pause:
    pending = [
        PendingCall(id, str(each.function_call.name)) for id, each in requests.items() if each.function_call
    ]
    return Pause(pending, {id: each.to_dict() for id, each in requests.items()})


async def restore_workflow(workflow: Workflow, job: Job) -> dict[str, Any]:
    """The arguments for `Workflow.run`."""
    assert job.resume
    latest = await checkpoints(job).get_latest(workflow_name=workflow.name)
    assert latest
    responses = {
        id: Content.from_dict(request).to_function_approval_response(job.resume.approved[id])
        for id, request in job.resume.state.items()
    }
    return {"checkpoint_id": latest.checkpoint_id, "responses": responses}
