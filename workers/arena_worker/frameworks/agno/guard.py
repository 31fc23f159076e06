"""A tool hook that gives the reason as a denied call's result, so that the tool never runs."""

from collections.abc import Callable
from typing import Any

from arena_worker.intent import already_started
from arena_worker.job import Job


def guard(job: Job) -> Callable[..., Any]:
    def objection(name: str, arguments: dict[str, Any]) -> str | None:
        return job.denial(name, arguments) or already_started(job, name, arguments)

    # Agno fills in a hook's parameters by their names.
    def refuse(function_name: str, function_call: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        return objection(function_name, arguments) or function_call(**arguments)

    async def refuse_async(
        function_name: str, function_call: Callable[..., Any], arguments: dict[str, Any]
    ) -> Any:
        return objection(function_name, arguments) or await function_call(**arguments)

    return refuse_async if job.over_mcp else refuse
