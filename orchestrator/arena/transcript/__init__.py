"""What was said between an agent and its model, read from the exchanges alone."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.transcript.conversation import Conversation
from arena.transcript.linking import chains
from arena.transcript.requests import Request, as_on_the_wire, read_requests
from arena_gateway.capture import Exchange
from arena_gateway.protocols import PROTOCOLS


@dataclass(frozen=True)
class Transcript:
    requests: list[Request]  # in the order of their arrival
    conversations: list[Conversation]

    @classmethod
    def of(cls, exchanges: Iterable[Exchange]) -> "Transcript":
        chats = (exchange for exchange in exchanges if exchange.protocol in PROTOCOLS)
        requests = list(map(as_on_the_wire, read_requests(chats)))
        return cls(requests, list(map(Conversation, chains(requests))))
