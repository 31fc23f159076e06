"""Settings and hooks for production."""

from typing import Any

from agents import Agent, ModelResponse, RunConfig, RunContextWrapper, RunHooks
from agents.items import ItemHelpers

from arena_worker.errors import AgentError
from arena_worker.job import Job


def run_config(job: Job) -> RunConfig | None:
    return RunConfig(tool_not_found_behavior="return_error_to_model") if job.uses("bad-calls") else None


class AskAgainIfEmpty(RunHooks[Any]):
    """Asks once more after an empty reply, and then raises."""

    was_empty = False

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        is_empty = all(
            item.type == "reasoning"
            or (
                item.type == "message"
                and not (ItemHelpers.extract_text(item) or ItemHelpers.extract_refusal(item))
            )
            for item in response.output
        )
        if is_empty and self.was_empty:
            raise AgentError("The reply was empty.")
        if is_empty:
            response.end_turn = False
        self.was_empty = is_empty
