"""Approval by interrupt. The run lives in a SQLite checkpoint, so the state is only the pending ids."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from langgraph.types import Command, Interrupt

from arena_worker.job import Job, Pause, PendingCall, ReportedUsage, Resume


@asynccontextmanager
async def checkpointed(agent: Any, job: Job) -> AsyncIterator[Any]:
    """A conversation is a thread. Each has its own file, since two that run at once would lock one."""
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

    thread = job.conversation or "trial"
    async with AsyncSqliteSaver.from_conn_string(str(Path(job.folder, f"{thread}.sqlite"))) as saver:
        yield agent.copy({"checkpointer": saver}).with_config(configurable={"thread_id": thread})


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
