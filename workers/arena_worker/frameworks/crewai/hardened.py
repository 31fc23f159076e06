"""What CrewAI needs in production: register `forbid_restart` as a PRE_TOOL_CALL hook."""

from crewai import Agent
from crewai.hooks import ToolCallHookContext


def forbid_restart(call: ToolCallHookContext) -> None:
    """After an error CrewAI starts the task over, which is safe only until a tool has run."""
    assert isinstance(call.agent, Agent)
    call.agent.max_retry_limit = 0
