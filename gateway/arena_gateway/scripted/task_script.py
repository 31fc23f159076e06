"""The scripted model outside an arena: a list of tasks, in which each conversation keeps its own place."""

from dataclasses import dataclass

from arena_gateway.conversation import Message, Prompt, Reply
from arena_gateway.scripted.model import NEUTRAL_TEXT, Steps, is_answer
from arena_gateway.spec import Step

_MOST_OPEN = 1000  # conversations that await a result. A program may drop them without a word


class Task(Steps):
    """Steps that end in an answer."""

    def __init__(self, user: str | None = None) -> None:
        super().__init__()
        self.user = user  # only a user's message that holds these words begins it
        self.begun = False
        self.answered = False

    @property
    def tools(self) -> set[str]:
        return {call.name for step in self.steps if step.reply for call in step.reply.calls}

    @property
    def unplayed(self) -> int:
        required = [n for n, step in enumerate(self.steps) if not (step.if_heard or step.unless_heard)]
        return 0 if self.answered else max(len(set(required) - self.served), not self.begun)


@dataclass
class _Place:
    """Where one request stood in its task."""

    task: Task
    said: str  # its conversation so far, as one text
    next: int
    call_ids: frozenset[str | None] = frozenset()
    is_open: bool = True  # nothing has gone on from it
    failed: bool = False  # it got a fault, so the same request again is a retry


class TaskScript:
    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = tasks
        self._places: list[_Place] = []
        self._last_answer = Step(Reply(NEUTRAL_TEXT))

    def unplayed(self) -> int:
        """How many steps no request has reached."""
        return sum(task.unplayed for task in self._tasks)

    def next_step(self, prompt: Prompt, turn: int = 0) -> tuple[None, Step | None]:
        said = _as_text(prompt.messages)
        if (start := self._going_on(prompt, said) or self._beginning(prompt)) is None:
            return None, self._last_answer
        task, position = start
        task.begun = True
        if (due := task.take(position, prompt)) is None:
            return None, self._last_answer
        step, position = due
        if step and is_answer(step):
            task.answered, self._last_answer = True, step
        else:
            failed = not (step and step.reply and step.reply.calls and not step.reply.quirks.is_fault)
            self._places.append(_Place(task, said, position, failed=failed))
            del self._places[:-_MOST_OPEN]
        return None, step

    def speak(self, reply: Reply, prompt: Prompt) -> Reply:
        """Is given the reply of the step just chosen, whose calls now have their ids."""
        if reply.calls:
            self._places[-1].call_ids = frozenset(call.id for call in reply.calls)
        return reply

    def _going_on(self, prompt: Prompt, said: str) -> tuple[Task, int] | None:
        """The task and step for a request that continues, or repeats, one before it."""
        last_turn = next((each for each in reversed(prompt.messages) if each.role == "assistant"), None)
        ids = {call.id for call in last_turn.calls} if last_turn else set()
        ends_in_a_result = bool(prompt.messages) and prompt.messages[-1].role == "tool"

        def closeness(place: _Place) -> tuple[bool, bool, int]:
            """The ids of its calls tell best. A framework may change those, or write calls as text."""
            extends = said.startswith(place.said) and (place.failed or said != place.said)
            return not ids.isdisjoint(place.call_ids), extends, len(place.said) if extends else 0

        still_open = [place for place in self._places if place.is_open]
        best = max(still_open, key=closeness, default=None)
        if best is None or not any(closeness(best)):
            repeated = [place for place in self._places if not ids.isdisjoint(place.call_ids)]
            if repeated and ends_in_a_result:
                for place in still_open:  # the reply that it got the first time was thrown away
                    place.is_open = place.said != said
                return repeated[-1].task, repeated[-1].next
            best = still_open[-1] if still_open and ends_in_a_result else None
        if best is None:
            return None
        best.is_open = False
        return best.task, best.next

    def _beginning(self, prompt: Prompt) -> tuple[Task, int] | None:
        """The task for a user's next message, or for a new conversation."""
        words = next((each.text for each in reversed(prompt.messages) if each.role == "user"), "")
        tied = [task for task in self._tasks if task.user is not None and task.user in words]
        fitting = tied or [task for task in self._tasks if task.user is None]
        if fresh := next((task for task in fitting if not task.begun), None):
            return fresh, 0
        offered = {tool.name for tool in prompt.tools}
        is_new = all(message.role != "assistant" for message in prompt.messages)
        if tied or (fitting and is_new and fitting[-1].tools <= offered):
            return fitting[-1], 0
        # A sub-agent takes the step that is due, if that is a call to a tool which it alone offers.
        for place in reversed(self._places):
            due = place.task.steps[place.next : place.next + 1]
            if place.is_open and any(
                c.name in offered for step in due if step.reply for c in step.reply.calls
            ):
                due_at, place.next = place.next, len(place.task.steps)  # its caller gets only the answer
                return place.task, due_at
        return None


def _as_text(messages: list[Message]) -> str:
    """The system prompt is left out, since it may change from one request to the next."""
    return "".join(
        message.text + "".join(call.id or call.name for call in message.calls) + "\n"
        for message in messages
        if message.role != "system"
    )
