"""Exchanges with their requests parsed."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError, Prompt, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.stored_history import History


@dataclass(frozen=True, eq=False)
class Request:
    exchange: Exchange
    prompt: Prompt | None  # None: it could not be parsed
    is_cut: bool = False  # the reply broke off, or ended at the model's limit of tokens
    original: Exchange | None = None  # as it was recorded, where `exchange` is a reading of it

    @property
    def recorded(self) -> Exchange:
        return self.original or self.exchange

    @property
    def reply(self) -> Reply:
        return self.exchange.reply or Reply()


def read_requests(exchanges: Iterable[Exchange]) -> Iterator[Request]:
    """Each prompt as the model saw it, with any history that the provider kept."""
    history = History()
    for exchange in exchanges:
        prompt = _parse(exchange)
        if prompt:
            with contextlib.suppress(ApiError):
                prompt = history.expand(prompt)
            if prompt.store and exchange.reply_id:
                spoken = PROTOCOLS[exchange.protocol].read_reply(exchange.response).reply
                history.remember(exchange.reply_id, prompt, spoken or Reply())
        yield Request(exchange, prompt, is_cut=bool(exchange.reply and exchange.reply.quirks.cut))


def as_on_the_wire(request: Request) -> Request:
    """The request with its reply as the bytes give it, and not as a script meant it."""
    exchange = request.exchange
    if exchange.status != 200:
        return request
    reading = PROTOCOLS[exchange.protocol].read_reply(exchange.response)
    is_cut = reading.truncated or (reading.reply is not None and not exchange.answered)
    kind = "fault" if is_cut else "turn" if exchange.answered else exchange.kind
    as_read = replace(exchange, reply=reading.reply, kind=kind, role=None)
    return Request(as_read, request.prompt, is_cut, exchange)


def _parse(exchange: Exchange) -> Prompt | None:
    try:
        protocol = PROTOCOLS.get(exchange.protocol)
        return protocol.parse(exchange.request, exchange.path) if protocol else None
    except ApiError:
        return None
