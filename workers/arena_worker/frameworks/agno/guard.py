"""A tool hook that gives the reason as a denied call's result, so that the tool never runs."""

from collections.abc import Callable
from typing import Any

from arena_worker.intent import already_started
from arena_worker.job import Job


def guard(job: Job) -> Callable[..., Any]:
    # Agno fills in a hook's parameters by their names.
    def refuse(function_name: str, function_call: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        reason = job.denial(function_name, arguments) or already_started(job, function_name, arguments)
        return reason or function_call(**arguments)

    return refuse
