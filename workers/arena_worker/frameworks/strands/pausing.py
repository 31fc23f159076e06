"""Approval by interrupt. The run lives in a snapshot in the job's folder, so a pause has no other state."""

from collections.abc import Sequence

from strands.interrupt import Interrupt
from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage
from strands.types.interrupt import InterruptResponseContent
from strands.vended_interventions.hitl import HumanInTheLoop

from arena_worker.job import Job, Pause, PendingCall, ReportedUsage, Resume


def approval(job: Job) -> HumanInTheLoop:
    return HumanInTheLoop(
        allowed_tools=["*", *(f"!{spec.name}" for spec in job.tools if spec.needs_approval)]
    )


def session(job: Job) -> SnapshotSessionManager | None:
    if not job.has_state:
        return None
    return SnapshotSessionManager(job.conversation or "trial", storage=LocalFileStorage(job.folder))


def pause(interrupts: Sequence[Interrupt], usage: ReportedUsage) -> Pause:
    # An interrupt names its tool only in its question: Approve "pay"?
    return Pause([PendingCall(each.id, each.reason.split('"')[1]) for each in interrupts], None, usage)


def decisions(resume: Resume) -> list[InterruptResponseContent]:
    # A response takes no reason: the framework tells the model of a rejection in its own words.
    return [
        {"interruptResponse": {"interruptId": interrupt, "response": approved}}
        for interrupt, approved in resume.approved.items()
    ]
