"""A conversation that ends short of an answer need not be a loss. These tell the other cases by the wire."""

import re
from collections.abc import Sequence

from arena.transcript.conversation import Conversation
from arena.transcript.requests import Request
from arena_gateway.conversation import Call

# As frameworks name the tool by which a model gives its answer.
_ANSWER_TOOL = re.compile(
    r"final_?(answer|result|output|response)\w*|structured_?output|set_model_response", re.IGNORECASE
)


def is_an_answer(call: Call, request: Request) -> bool:
    """Whether the call is how the program takes a structured answer, and so awaits no result."""
    prompt = request.prompt
    is_forced = prompt is not None and (
        prompt.tool_choice == call.name or (prompt.tool_choice == "required" and len(prompt.tools) == 1)
    )
    return is_forced or _ANSWER_TOOL.fullmatch(call.name) is not None


def why_it_may_be_the_end(call: Call, request: Request, following: Sequence[Conversation]) -> str | None:
    if request.prompt and request.prompt.tool_choice == "required":
        return f"it ended on a call to {call.name}, which may be its answer, since a call was required"
    if call.name[:1].isupper():
        return (
            f"it ended on a call to {call.name}, which is named like a record's class and may be its answer"
        )
    if any(is_repeated(call, each.requests[0]) or _hands_over(request, each) for each in following):
        return f"the call to {call.name} may have been answered in another conversation"
    return None


def may_go_on_in(conversation: Conversation, other: Conversation) -> bool:
    """Whether the other takes up its question, as a summary or a shortened retry does."""
    question, prompt = conversation.opening.strip(), other.requests[0].prompt
    return bool(question and prompt and any(question in message.text for message in prompt.messages))


def is_repeated(call: Call, later: Request) -> bool:
    """Whether a later request holds the call, as a call or in words."""
    return any(
        call.name in message.text or any(call.name == other.name for other in message.calls)
        for message in (later.prompt.messages if later.prompt else [])
        if message.role != "system"
    )


def _hands_over(request: Request, other: Conversation) -> bool:
    """Whether another agent, with other instructions, was asked next."""
    prompt, next_prompt = request.prompt, other.requests[0].prompt
    return bool(prompt and next_prompt and prompt.text_of("system") != next_prompt.text_of("system"))
