"""A gated tool waits for a HumanResponseEvent. The state is the workflow's Context."""

import json
from typing import Any

from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent
from workflows.events import WorkflowIdleEvent
from workflows.handler import WorkflowHandler

from arena_worker.job import PendingCall, Resume


class Request(InputRequiredEvent):
    call: str
    tool: str


class Decision(HumanResponseEvent):
    call: str
    approved: bool
    reason: str


def with_approval(tool: FunctionTool) -> FunctionTool:
    name = tool.metadata.get_name()

    async def ask_first(workflow_context: Context, **arguments: Any) -> Any:
        # A tool is not told its call's id, so a decision is bound to the name and the arguments.
        call = json.dumps([name, arguments], sort_keys=True)
        decision = await workflow_context.wait_for_event(
            Decision,
            waiter_event=Request(call=call, tool=name),
            requirements={"call": call},
        )
        return await tool.async_fn(**arguments) if decision.approved else decision.reason

    return FunctionTool(async_fn=ask_first, metadata=tool.metadata)


async def awaiting_approval(handler: WorkflowHandler, resume: Resume | None) -> list[PendingCall]:
    """Delivers any decisions, and follows the run until it ends or has only undecided calls left.

    Both wait for the run to be idle. A context saved sooner starts the batch's other calls again. A decision
    sent sooner is taken by every waiting call, since a restored one has yet to state its requirements.
    """
    pending: dict[str, str] = {}
    async for event in handler.stream_events(expose_internal=True):
        if isinstance(event, Request):
            pending[event.call] = event.tool
        elif isinstance(event, WorkflowIdleEvent) and resume:
            for call, approved in resume.approved.items():
                handler.ctx.send_event(Decision(call=call, approved=approved, reason=resume.reason))
                pending.pop(call, None)
            resume = None
        elif isinstance(event, WorkflowIdleEvent) and pending:
            return [PendingCall(call, tool) for call, tool in pending.items()]
    return []


async def suspend(handler: WorkflowHandler) -> dict[str, Any]:
    state = handler.ctx.to_dict()
    await handler.cancel_run()
    return state
