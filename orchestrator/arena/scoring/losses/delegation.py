"""Did the work that one role handed on reach the next, and come back where it should?"""

import json
from collections.abc import Iterator

from arena.scoring.case import TrialCase
from arena.transcript.requests import Request
from arena.util.text import excerpt, holds


def losses(case: TrialCase) -> Iterator[str]:
    trial = case.trial
    if not trial.delegates or case.is_real:
        return
    mechanism, answer = trial.entry.variant, case.final_reply
    for part in trial.task.role_steps:
        if not part.delegate:
            continue
        giver, taker = (
            [request for request in case.requests if request.exchange.role == role]
            for role in (part.role, part.delegate.to)
        )
        if not taker:
            yield f"the {part.delegate.to} was never asked"
        elif missing := [
            text for text in (part.delegate.task, part.delegate.context) if not _was_told(taker, text)
        ]:
            yield f"the {part.delegate.to} was not told {excerpt(missing[0])}"
        elif mechanism == "subagent" and answer and not _was_told(giver, answer.text or ""):
            yield f"the answer of the {part.delegate.to} did not come back to the {part.role}"


def _was_told(requests: list[Request], text: str) -> bool:
    forms = [text, *(json.dumps(text, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False))]
    messages = [message for request in requests if request.prompt for message in request.prompt.messages]
    return any(holds(message.text, form) for message in messages for form in forms)
