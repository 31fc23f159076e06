"""What smolagents needs in production. It has no hook before a tool call, so these can only stop the run."""

from smolagents.memory import ActionStep

from arena_worker.errors import AgentError


def refuse_cut_answer(step: ActionStep) -> None:
    """Arguments that do not parse stay a string, which final_answer takes for the answer."""
    unparsed = [call.arguments for call in step.tool_calls or [] if isinstance(call.arguments, str)]
    if step.is_final_answer and any(text.startswith("{") for text in unparsed):
        raise AgentError("The arguments of final_answer are broken JSON. The reply may have been cut.")


def refuse_shared_ids(step: ActionStep) -> None:
    """Of the calls that share an id, smolagents runs only the last."""
    calls = (step.model_output_message and step.model_output_message.tool_calls) or []
    if len({call.id for call in calls}) < len(calls):
        raise AgentError("Several calls had the same id, and only the last of them ran.")


TOOL_CALLING_AGENT = {"step_callbacks": [refuse_cut_answer, refuse_shared_ids]}
CODE_AGENT = {"max_print_outputs_length": 1_000_000}  # characters; past it, the middle of the output is cut
