"""An agent for production. LlamaIndex has no hook on a model's reply, so this extends the agent's step."""

import json
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, FunctionAgent
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock

from arena_worker.conversations import INTERRUPTED
from arena_worker.errors import AgentError
from arena_worker.job import Job

_BROKEN = "The arguments of a call were no JSON, so no call of that reply has run."


def agent_class(job: Job) -> type[FunctionAgent]:
    class CheckedAgent(FunctionAgent):
        async def take_step(self, ctx: Any, *args: Any, **kwargs: Any) -> AgentOutput:
            """Asks once more after a bad reply, before its calls run or its text is the answer."""
            turns = list(await ctx.store.get(self.scratchpad_key, default=[]))
            for _ in range(2):
                output = await super().take_step(ctx, *args, **kwargs)
                if not (fault := _fault(output, job)):
                    return output
                told = [ChatMessage(role="user", content=fault)] if fault == _BROKEN else []
                await ctx.store.set(self.scratchpad_key, [*turns, *told])
            raise AgentError(fault)

    return CheckedAgent if any(map(job.uses, ("cut-reply", "empty-reply", "bad-calls"))) else FunctionAgent


async def keep_cancelled_turn(ctx: Any) -> None:
    """A turn's calls and results reach the memory only when it ends with an answer."""
    turns: list[ChatMessage] = await ctx.store.get("scratchpad", default=[])
    answered = {each.additional_kwargs.get("tool_call_id") for each in turns}
    calls = (
        block.tool_call_id for each in turns for block in each.blocks if isinstance(block, ToolCallBlock)
    )
    closing = [
        ChatMessage(role="tool", content=INTERRUPTED, additional_kwargs={"tool_call_id": call})
        for call in calls
        if call not in answered
    ]
    await (await ctx.store.get("memory")).aput_messages([*turns, *closing])


def _fault(output: AgentOutput, job: Job) -> str | None:
    if job.uses("cut-reply") and _is_cut(output, job.protocol):
        return "The reply was cut short."
    if job.uses("empty-reply") and not (output.response.content or output.tool_calls):
        return "The reply was empty."
    if job.uses("bad-calls") and any(map(_is_broken, output.response.blocks)):
        return _BROKEN
    return None


def _is_broken(block: object) -> bool:
    """The block keeps the model's own text, where `tool_calls` has what could be made of it."""
    if not (isinstance(block, ToolCallBlock) and isinstance(block.tool_kwargs, str)):
        return False
    try:
        json.loads(block.tool_kwargs or "{}")
    except ValueError:
        return True
    return False


def _is_cut(output: AgentOutput, protocol: str) -> bool:
    raw = output.raw or {}  # the provider's reply, or a stream's last event
    if protocol == "messages":
        ending = raw if "stop_reason" in raw else output.response.additional_kwargs
        return ending.get("stop_reason") in (None, "max_tokens")
    if protocol == "responses":
        return bool(raw.get("response", raw).get("status") != "completed")
    return not raw or any(choice["finish_reason"] in (None, "length") for choice in raw["choices"])
