"""An intervention that denies a call, and lets the run go on."""

from typing import Any

from strands.hooks import BeforeToolCallEvent
from strands.interventions import Deny, InterventionHandler, Proceed

from arena_worker.job import Job


class Guard(InterventionHandler):
    name = "guard"

    def __init__(self, job: Job) -> None:
        self.job = job

    def before_tool_call(self, event: BeforeToolCallEvent, **kwargs: Any) -> Proceed | Deny:
        # The input is the model's own JSON. Where that is no object, the tool itself rejects it.
        arguments = event.tool_use["input"]
        reason = self.job.denial(event.tool_use["name"], arguments if isinstance(arguments, dict) else {})
        return Deny(reason=reason) if reason else Proceed()
