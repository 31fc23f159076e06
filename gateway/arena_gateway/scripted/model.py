"""The scripted model: which step a request gets."""

import re
from collections.abc import Collection, Iterable

import msgspec
from msgspec.structs import replace

from arena_gateway.conversation import Call, Prompt, Reply
from arena_gateway.scripted.dialects import RENDERERS
from arena_gateway.spec import RoleScript, Step, TrialSpec

NEUTRAL_TEXT = "This is a scripted model, and it has nothing to add."


class ScriptedModel:
    def __init__(self, spec: TrialSpec) -> None:
        self._spec = spec
        self._parts = [_Part(role, spec) for role in spec.roles]
        self._turns = [_Part(replace(spec.roles[0], steps=turn.steps), spec) for turn in spec.turns]

    def next_step(self, prompt: Prompt, turn: int = 0) -> tuple[str | None, Step | None]:
        """The role that asks, and its step. A side request gets no step."""
        part = self._turns[turn] if self._turns else self._part_of(prompt)
        if part is None:
            return None, None
        return part.role.name, None if part.is_side_request(prompt) else part.next_step(prompt)

    def classify(self, prompt: Prompt) -> tuple[str | None, bool]:
        """The role that asks, and whether this is a side request."""
        part = self._part_of(prompt)
        return (part.role.name, part.is_side_request(prompt)) if part else (None, True)

    def speak(self, reply: Reply, prompt: Prompt) -> Reply:
        """Gives a reply the form that this framework expects."""
        spec = self._spec
        is_answer = not (reply.calls or reply.quirks.refusal)
        callable_tools = [] if prompt.tool_choice == "none" else prompt.tools
        if reply.text and is_answer and any(tool.name == spec.output_tool for tool in callable_tools):
            return Reply(calls=[Call(str(spec.output_tool), reply.text)], quirks=reply.quirks)
        calls = [
            call if call.delegate else replace(call, name=self._as_offered(call.name, prompt))
            for call in reply.calls
        ]
        return RENDERERS[spec.dialect](Reply(reply.text, calls, quirks=reply.quirks))

    def _as_offered(self, name: str, prompt: Prompt) -> str:
        if self._spec.mcp:
            offered = (tool.name for tool in prompt.tools)
            return next((each for each in offered if served_name(each, self._spec.tools) == name), name)
        return self._spec.tool_prefix + name

    def _part_of(self, prompt: Prompt) -> "_Part | None":
        if self._parts[0].role.name is None:
            return self._parts[0]
        system = " ".join(prompt.text_of("system").split())
        return next(
            (part for part in self._parts if " ".join(part.role.instructions.split()) in system), None
        )


class _Part:
    """One role's place in its script."""

    def __init__(self, role: RoleScript, spec: TrialSpec) -> None:
        self.role = role
        self._spec = spec
        self._steps = Steps(role.steps)
        self._position = 0
        self._position_at_first_sight: dict[int, int] = {}
        self._system_prompt: str | None = None
        self._answer = Step(Reply(NEUTRAL_TEXT))

    def is_side_request(self, prompt: Prompt) -> bool:
        """Whether the request withdraws the means to call, as one for a summary or a forced answer does."""
        if any(mark in message.text for mark in self._spec.side_requests for message in prompt.messages[-1:]):
            return True
        if self._spec.dialect == "code":
            if self._system_prompt is None:
                self._system_prompt = prompt.text_of("system")
            return prompt.text_of("system") != self._system_prompt
        may_call = prompt.tools and prompt.tool_choice != "none"
        asks_only_for_the_record = self._spec.structured and prompt.response_format and not prompt.tools
        if may_call or asks_only_for_the_record:
            return False
        return self.role.has_tools or self._spec.dialect == "final_answer"

    def next_step(self, prompt: Prompt) -> Step | None:
        """None where the step that is due has calls, and the request forbids them. That step stays due."""
        # A repeated request moves the script back, so a restarted task runs its tools again, visibly.
        fingerprint = hash(msgspec.msgpack.encode(prompt.messages))
        self._position = self._position_at_first_sight.setdefault(fingerprint, self._position)
        due = self._steps.take(self._position, prompt, calls_are_text=self._spec.dialect == "code")
        if due is None:
            self._position = len(self._steps.steps)
            return self._answer  # a model that is asked again gives its answer again
        step, self._position = due
        if step and is_answer(step):
            self._answer, self._position = step, len(self._steps.steps)
        return step


class Steps:
    """A list of steps, in which each fault is served only once."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.steps = list(steps)
        self.served: set[int] = set()

    def take(
        self, position: int, prompt: Prompt, calls_are_text: bool = False
    ) -> tuple[Step | None, int] | None:
        """The first step from here on that applies, and the position after it. None if there is none left.

        A step with calls that the request forbids stays due, and None takes its place.
        """
        steps = self.steps
        while position < len(steps):
            index, position = position, position + 1
            if prompt.single_call and not calls_are_text:
                steps[index:position] = _one_call_each(steps[index])
            step = _without_faults(steps[index]) if index in self.served else steps[index]
            if step is None or not _applies(step, prompt):
                continue
            if prompt.tool_choice == "none" and step.reply and step.reply.calls and not calls_are_text:
                return None, index
            self.served.add(index)
            return step, position
        return None


def served_name(offered: str, served: Collection[str]) -> str:
    """An MCP client may put its own name for the server before a tool's."""
    endings = (name for name in served if offered == name or offered.endswith(f"_{name}"))
    return max(endings, key=len, default=offered)


def is_answer(step: Step) -> bool:
    """Whether the step ends its task."""
    return bool(step.reply and step.reply.text and not (step.reply.calls or _is_served_once(step.reply)))


def _one_call_each(step: Step) -> list[Step]:
    """A batch as several steps. Its text goes with the first, and its quirks with the last."""
    if step.reply is None or len(step.reply.calls) < 2:
        return [step]
    first, *middle, last = step.reply.calls
    replies = [
        Reply(step.reply.text, [first]),
        *(Reply(calls=[call]) for call in middle),
        replace(step.reply, text=None, calls=[last]),
    ]
    return [replace(step, reply=reply) for reply in replies]


def _applies(step: Step, prompt: Prompt) -> bool:
    if step.if_heard and not _was_heard(step.if_heard, prompt):
        return False
    if step.unless_called and _was_called(step.unless_called, prompt):
        return False
    return not (step.unless_heard and _was_heard(step.unless_heard, prompt))


def _was_heard(text: str, prompt: Prompt) -> bool:
    return any(text in message.text for message in prompt.messages if message.role in ("user", "tool"))


def _was_called(tool: str, prompt: Prompt) -> bool:
    """Some frameworks write past calls as text, or name one only in its error."""
    written = re.compile(rf"\b{re.escape(tool)}['\"(]")
    return any(
        written.search(message.text) or any(served_name(call.name, [tool]) == tool for call in message.calls)
        for message in prompt.messages
        if message.role != "system"
    )


def _is_served_once(reply: Reply) -> bool:
    return bool(reply.fault) or reply.quirks.is_fault or reply.quirks.refusal


def _without_faults(step: Step) -> Step | None:
    if step.reply is None or _is_served_once(step.reply):
        return None
    if not step.reply.calls:
        return step if step.reply.text else None
    good_calls = [call for call in step.reply.calls if not call.fault]
    return replace(step, reply=replace(step.reply, calls=good_calls)) if good_calls else None
