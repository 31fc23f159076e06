"""What CrewAI needs in production: two PRE_TOOL_CALL hooks, and a check of the answer."""

from crewai import Agent
from crewai.hooks import HookAborted, ToolCallHookContext

from arena_worker.errors import AgentError
from arena_worker.frameworks.crewai.endings import Endings

_CUT = (None, "length", "incomplete", "max_tokens")


def forbid_restart(call: ToolCallHookContext) -> None:
    """After an error CrewAI starts the task over, which is safe only until a tool has run."""
    assert isinstance(call.agent, Agent)
    call.agent.max_retry_limit = 0


def block_cut_call(endings: Endings, call: ToolCallHookContext) -> None:
    if endings.last in _CUT:
        raise HookAborted("The call was cut short.")


def refuse_cut_answer(endings: Endings) -> None:
    """After the run, since a task's guardrail would start the task over."""
    if endings.last in _CUT:
        raise AgentError("The reply was cut short.")
