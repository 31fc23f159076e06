"""The scripted model: which step a request gets."""

from collections.abc import Sequence

import msgspec

from arena_gateway.conversation import Prompt, Reply
from arena_gateway.spec import DialectName, Step

NEUTRAL_TEXT = "This is a scripted model, and it has nothing to add."


class ScriptedModel:
    def __init__(self, script: Sequence[Step], dialect: DialectName, has_tools: bool) -> None:
        self._script = script
        self._dialect = dialect
        self._has_tools = has_tools
        self._position = 0
        self._position_at_first_sight: dict[int, int] = {}
        self._served: set[int] = set()
        self._system_prompt: str | None = None

    def is_side_request(self, prompt: Prompt) -> bool:
        """Whether the request withdraws the means to call, as one for a summary or a forced answer does."""
        if self._dialect == "code":
            if self._system_prompt is None:
                self._system_prompt = prompt.text_of("system")
            return prompt.text_of("system") != self._system_prompt
        can_call = bool(prompt.tools) and prompt.tool_choice != "none"
        return not can_call and (self._has_tools or self._dialect == "final_answer")

    def next_step(self, prompt: Prompt) -> Step:
        # A repeated request moves the script back, so a restarted task runs its tools again, visibly.
        fingerprint = hash(msgspec.msgpack.encode(prompt.messages))
        self._position = self._position_at_first_sight.setdefault(fingerprint, self._position)
        while self._position < len(self._script):
            index = self._position
            self._position += 1
            step = _without_faults(self._script[index]) if index in self._served else self._script[index]
            self._served.add(index)
            if step:
                return step
        return self._past_the_end()

    def _past_the_end(self) -> Step:
        """A model that is asked again gives its answer again."""
        last = self._script[-1].reply if self._script else None
        return Step(last if last and last.text and not last.calls else Reply(NEUTRAL_TEXT))


def _without_faults(step: Step) -> Step | None:
    if step.reply is None:
        return None
    if not step.reply.calls:
        return step if step.reply.text else None
    good_calls = [call for call in step.reply.calls if not call.fault]
    return Step(Reply(step.reply.text, good_calls)) if good_calls else None
