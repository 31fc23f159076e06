"""Puts the faults that a script can play into traffic that would otherwise go well."""

import dataclasses

from msgspec import Struct
from msgspec.structs import asdict, replace
from starlette.types import Message

from arena_gateway.capture import Exchange
from arena_gateway.conversation import Quirks, Reply
from arena_gateway.protocols import Protocol
from arena_gateway.protocols.stored_history import History
from arena_gateway.scripted import replies
from arena_gateway.scripted.sendable import why_no_form
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.playback import play
from arena_gateway.spec import Fault

REFUSAL = "I can't help with that."
_NO_REPLY = "the request got no whole reply to alter"


class Unfired(Struct, frozen=True):
    """A fault that was asked for, and not injected."""

    request: int
    fault: Fault
    why_no_form: str | None  # None: the request never came


class FaultySource:
    def __init__(self, source: Source, faults: dict[int, Fault]) -> None:
        """`faults` is by the number of the request, from 1."""
        self._source = source
        self._faults = faults
        self._requests = 0
        self._due: dict[int, int] = {}  # by the identity of an exchange under way, its request's number
        self._no_form: dict[int, str] = {}  # by the number of the request
        self._owed: dict[tuple[str, bytes], Exchange] = {}  # a known reply that was kept back, for the retry

    def unfired(self) -> list[Unfired]:
        return [
            Unfired(number, fault, self._no_form.get(number))
            for number, fault in sorted(self._faults.items())
            if number > self._requests or number in self._no_form
        ]

    def begin(self, connection: Connection) -> Exchange:
        self._requests += 1
        fault = self._faults.get(self._requests)
        if fault and fault.error:
            exchange = replies.faulted(connection.protocol, connection.body, fault.error, connection.prompt())
        else:
            owed = self._owed.pop((connection.path, connection.body), None)
            exchange = owed or self._source.begin(connection)
        if fault:
            self._due[id(exchange)] = self._requests
        return exchange

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        if (number := self._due.pop(id(exchange), None)) is None:
            await self._source.deliver(exchange, connection)
        elif self._faults[number].error:
            exchange.error = f"injected: {self._faults[number].name}"
            await play(exchange, connection)
        else:
            await self._deliver_altered(number, exchange, connection)

    async def _deliver_altered(self, number: int, exchange: Exchange, connection: Connection) -> None:
        self._no_form[number] = _NO_REPLY
        if exchange.status is not None and not exchange.answered:
            await self._source.deliver(exchange, connection)
            return
        known = replace(exchange) if exchange.answered else None  # a live provider is simply asked again
        held = await self._hold_back(exchange, connection)
        fault = self._faults[number]
        why_not = self._alter(exchange, connection, fault) if exchange.answered else _NO_REPLY
        if why_not:
            self._no_form[number], connection.has_begun = why_not, bool(held)
            for message in held:
                await connection.send(message)
            return
        del self._no_form[number]
        if known and _keeps_reply_back(fault):
            self._owed[connection.path, connection.body] = known
        exchange.error, exchange.chunk_times = f"injected: {fault.name}", []
        await play(exchange, connection)

    async def _hold_back(self, exchange: Exchange, connection: Connection) -> list[Message]:
        """Lets the source complete, and bill, the exchange. Returns what it would have sent."""
        held: list[Message] = []

        async def hold(message: Message) -> None:
            held.append(message)

        await self._source.deliver(exchange, dataclasses.replace(connection, send=hold))
        return held

    def _alter(self, exchange: Exchange, connection: Connection, fault: Fault) -> str | None:
        """Gives the exchange the reply that a script with this fault would. Returns why not, if it cannot."""
        protocol, prompt = connection.protocol, connection.prompt()
        is_reset = fault.quirks == Quirks(cut="reset")  # any connection can break, whatever it carries
        if not (isinstance(protocol, Protocol) and prompt and exchange.reply):
            if not is_reset:
                return "the request is not a chat that can be read"
            replies.keep_first_half(exchange)
            exchange.kind, exchange.ending = "fault", "cut"
            return None
        spoken = _with_fault(exchange.reply, fault)
        if not is_reset and (why_not := why_no_form(protocol, spoken, prompt.stream)):
            return why_not
        if fault.quirks == Quirks(omit="usage"):
            if not protocol.read_reply(exchange.response).meters:
                return "the reply reports no usage to omit"
            replies.omit_usage(protocol, exchange)
            exchange.reply = spoken
            return None
        if isinstance(self._source, MockSource):
            history = self._source.history
            written = replies.answered(protocol, connection.body, history.expand(prompt), spoken, history)
        else:
            written = replies.answered(protocol, connection.body, prompt, spoken, History(), real=exchange)
        for name in ("response", "response_headers", "chunk_sizes", "ending", "reply_id", "reply", "usage"):
            setattr(exchange, name, getattr(written, name))
        exchange.kind = exchange.kind if written.answered else written.kind
        return None


def _with_fault(reply: Reply, fault: Fault) -> Reply:
    """The reply of a script's step that says the same, and has this fault."""
    if fault.empty:
        return Reply("")
    if fault.quirks.refusal:
        return Reply(REFUSAL, quirks=fault.quirks)
    if fault.quirks.omit == "choices":
        return replace(reply, quirks=fault.quirks)
    given = {name: value for name, value in asdict(fault.quirks).items() if value}
    return replace(reply, quirks=replace(reply.quirks, **given))


def _keeps_reply_back(fault: Fault) -> bool:
    return fault.empty or fault.quirks.refusal or fault.quirks.is_fault
