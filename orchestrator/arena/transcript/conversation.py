"""A conversation: its turns, each with a user's message, steps and an answer."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from arena.transcript.requests import Request
from arena_gateway.conversation import Call


@dataclass(frozen=True)
class Step:
    """One reply of the model, and the requests that followed it, up to the one that got the next reply."""

    request: Request
    later: list[Request]
    position: int  # of its request in the conversation

    @property
    def is_answer(self) -> bool:
        return bool(self.request.reply.text and not self.request.reply.calls)

    @property
    def results(self) -> list[tuple[Call, str | None]]:
        """Each call with the result that came back for it. Calls that share an id take theirs in order."""
        prompt = self.later[-1].prompt if self.later else None
        messages = prompt.messages if prompt else []
        start = max((index for index, message in enumerate(messages) if message.calls), default=len(messages))
        unclaimed = [message for message in messages[start + 1 :] if message.role != "assistant"]
        found: list[tuple[Call, str | None]] = []
        for call in self.request.reply.calls:
            index = next((n for n, message in enumerate(unclaimed) if message.call_id == call.id), None)
            found.append((call, None if index is None else unclaimed.pop(index).text))
        return found


@dataclass(frozen=True)
class Turn:
    steps: list[Step]

    @property
    def user(self) -> str:
        prompt = self.steps[0].request.prompt
        said = [message.text for message in prompt.messages if message.role == "user"] if prompt else []
        return said[-1] if said else ""

    @property
    def answer(self) -> str | None:
        return self.steps[-1].request.reply.text if self.steps[-1].is_answer else None


@dataclass(frozen=True)
class Conversation:
    """A chain of requests, each of which continues an earlier one."""

    requests: list[Request]

    @cached_property
    def steps(self) -> list[Step]:
        requests = self.requests
        replies = [index for index, request in enumerate(requests) if request.exchange.kind == "turn"]
        return [
            Step(requests[index], requests[index + 1 : following + 1], index)
            for index, following in pairwise([*replies, len(requests)])
        ]

    @cached_property
    def turns(self) -> list[Turn]:
        ends = [index + 1 for index, step in enumerate(self.steps[:-1]) if step.is_answer]
        return [Turn(self.steps[start:end]) for start, end in pairwise([0, *ends, len(self.steps)]) if end]

    @property
    def opening(self) -> str:
        """What the user said first."""
        prompt = self.requests[0].prompt
        return prompt.text_of("user") if prompt else ""
