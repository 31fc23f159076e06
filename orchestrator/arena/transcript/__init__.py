"""What was said between an agent and its model, read from the exchanges alone."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.transcript.conversation import Conversation
from arena.transcript.linking import chains
from arena.transcript.requests import Request, as_on_the_wire, read_requests
from arena_gateway.capture import Exchange


@dataclass(frozen=True)
class Transcript:
    requests: list[Request]  # in the order of their arrival
    conversations: list[Conversation]

    @classmethod
    def of(cls, exchanges: Iterable[Exchange]) -> "Transcript":
        requests = list(map(as_on_the_wire, read_requests(exchanges)))
        return cls(requests, list(map(Conversation, chains(requests))))
