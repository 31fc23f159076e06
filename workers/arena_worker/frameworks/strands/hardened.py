"""A hook and an intervention for production."""

from pathlib import Path
from typing import Any

from strands.hooks import AfterModelCallEvent, BeforeToolCallEvent
from strands.interventions import Deny, InterventionHandler, Proceed

from arena_worker.errors import AgentError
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
        self.folder = Path(job.folder)
        self.tools = {spec.name for spec in job.tools if spec.needs_approval}

    def before_tool_call(self, event: BeforeToolCallEvent, **kwargs: Any) -> Proceed | Deny:
        if event.tool_use["name"] not in self.tools:
            return Proceed()
        try:
            (self.folder / f"started-{event.tool_use['toolUseId'].encode().hex()}").touch(exist_ok=False)
        except FileExistsError:
            return Deny(reason="This call was started before a crash, and may have had its effect.")
        return Proceed()
