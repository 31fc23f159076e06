"""Settings for production."""

from typing import Any

from agents import Agent, GuardrailFunctionOutput, RunConfig, RunContextWrapper, output_guardrail


def run_config() -> RunConfig:
    return RunConfig(tool_not_found_behavior="return_error_to_model", output_guardrails=[reject_empty_answer])


@output_guardrail
def reject_empty_answer(
    context: RunContextWrapper[Any], agent: Agent[Any], output: object
) -> GuardrailFunctionOutput:
    return GuardrailFunctionOutput("The answer must not be empty.", tripwire_triggered=output == "")
