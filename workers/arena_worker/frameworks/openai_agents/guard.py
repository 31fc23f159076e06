"""A tool guardrail that rejects a denied call, and lets the run go on."""

import json
from typing import Any

from agents import (
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    tool_input_guardrail,
)

from arena_worker.intent import already_started
from arena_worker.job import Job


def guard(job: Job) -> ToolInputGuardrail[Any]:
    @tool_input_guardrail
    def refuse(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        call = data.context
        reason = job.denial(call.tool_name, _arguments(call.tool_arguments))
        if reason := reason or already_started(job, call.tool_name, call.tool_call_id):
            return ToolGuardrailFunctionOutput.reject_content(reason)
        return ToolGuardrailFunctionOutput.allow()

    return refuse


def _arguments(text: str) -> dict[str, Any]:
    """A guardrail gets the model's raw text. Where that is no JSON object, the tool itself rejects it."""
    try:
        arguments = json.loads(text)
    except ValueError:
        return {}
    return arguments if isinstance(arguments, dict) else {}
