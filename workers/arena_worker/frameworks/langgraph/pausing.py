"""Approval by interrupt. The run lives in a SQLite checkpoint, so the state is only the pending ids."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from langgraph.types import Command, Interrupt

from arena_worker.job import Job, Pause, PendingCall, ReportedUsage, Resume


@contextmanager
def checkpointed(agent: Any, job: Job) -> Iterator[Any]:
    from langgraph.checkpoint.sqlite import SqliteSaver

    with SqliteSaver.from_conn_string(str(Path(job.folder, "checkpoints.sqlite"))) as saver:
        agent.checkpointer = saver
        yield agent.with_config(configurable={"thread_id": "trial"})


def pause(interrupts: list[Interrupt], usage: ReportedUsage | None) -> Pause:
    # An interrupt lists its calls without their ids, and takes the decisions in the same order.
    calls = {
        interrupt.id: [
            PendingCall(f"{interrupt.id}/{index}", action["name"])
            for index, action in enumerate(interrupt.value["action_requests"])
        ]
        for interrupt in interrupts
    }
    state = {interrupt: [call.id for call in pending] for interrupt, pending in calls.items()}
    return Pause([call for pending in calls.values() for call in pending], state, usage)


def decisions(resume: Resume) -> Command[Any]:
    approve, reject = {"type": "approve"}, {"type": "reject", "message": resume.reason}
    return Command(
        resume={
            interrupt: {"decisions": [approve if resume.approved[call] else reject for call in calls]}
            for interrupt, calls in resume.state.items()
        }
    )
