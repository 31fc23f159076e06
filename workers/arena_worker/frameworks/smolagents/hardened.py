"""What smolagents needs in production. It has no hook before a tool call, so this extends the agent."""

from collections.abc import Generator
from typing import Any

from smolagents import ChatMessage, ToolCallingAgent
from smolagents.memory import ActionStep
from smolagents.utils import AgentParsingError

from arena_worker.job import Job

BROKEN = "Error: the arguments are not valid JSON. Make the call again."
MAX_PRINTED = 1_000_000  # characters, for CodeAgent; past it, the middle of the output is cut


def tool_calling_agent(job: Job) -> type[ToolCallingAgent]:
    class CheckedAgent(ToolCallingAgent):
        def process_tool_calls(self, chat_message: ChatMessage, memory_step: ActionStep) -> Generator[Any]:
            calls = chat_message.tool_calls or []
            if job.uses("call-ids") and len({call.id for call in calls}) < len(calls):
                for number, call in enumerate(calls):  # or only the last with an id would run
                    call.id = f"{call.id}_{number}"
            return super().process_tool_calls(chat_message, memory_step)

        def execute_tool_call(self, tool_name: str, arguments: dict[str, str] | str) -> Any:
            if not (job.uses("cut-reply") and _is_broken(arguments)):
                return super().execute_tool_call(tool_name, arguments)
            if tool_name == "final_answer":  # whatever it returned would be the answer
                raise AgentParsingError(BROKEN, self.logger)
            return BROKEN  # an error would take the results of the batch's other calls with it

    return CheckedAgent if job.uses("cut-reply") or job.uses("call-ids") else ToolCallingAgent


def _is_broken(arguments: object) -> bool:
    """Arguments that do not parse stay a string, which a tool takes for its first parameter."""
    return isinstance(arguments, str) and arguments.lstrip().startswith("{")
