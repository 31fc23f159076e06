"""Puts provider faults into traffic that would otherwise go well."""

from dataclasses import replace
from typing import Literal

from msgspec import structs
from starlette.types import Message

from arena_gateway.capture import Exchange
from arena_gateway.scripted import replies
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.playback import play
from arena_gateway.spec import ProviderFault

Fault = int | Literal["hang", "cut"]  # a number is a status


class FaultySource:
    def __init__(self, source: Source, faults: dict[int, Fault]) -> None:
        """`faults` is by the number of the request, from 1."""
        self._source = source
        self._faults = faults
        self._requests = 0
        self._injected: dict[int, Fault] = {}  # by the identity of an exchange under way
        self._owed: dict[bytes, Exchange] = {}  # a known reply that was cut, for the retry

    def unfired(self) -> list[int]:
        """The numbers of the requests that were to get a fault, and never came."""
        return sorted(number for number in self._faults if number > self._requests)

    def begin(self, connection: Connection) -> Exchange:
        self._requests += 1
        fault = self._faults.get(self._requests)
        if fault is None or fault == "cut":
            exchange = self._owed.pop(connection.body, None) or self._source.begin(connection)
            if fault and exchange.answered:
                self._owed[connection.body] = structs.replace(exchange)
        else:
            status = fault if isinstance(fault, int) else None
            exchange = replies.faulted(connection.protocol, connection.body, ProviderFault(status))
        if fault and exchange.kind != "miss":
            self._injected[id(exchange)] = fault
        return exchange

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        fault = self._injected.pop(id(exchange), None)
        if fault is None:
            await self._source.deliver(exchange, connection)
            return
        await (self._cut(exchange, connection) if fault == "cut" else play(exchange, connection))
        exchange.error = f"injected: {fault}"

    async def _cut(self, exchange: Exchange, connection: Connection) -> None:
        """The client gets half of the first chunk, and then a broken connection."""
        sent = b""

        async def send(message: Message) -> None:
            nonlocal sent
            if message["type"] == "http.response.start":
                connection.has_begun = True
                await connection.send(message)
            elif not sent and (sent := message["body"][: len(message["body"]) // 2]):
                await connection.write(sent)

        await self._source.deliver(exchange, replace(connection, send=send))
        exchange.kind, exchange.ending, exchange.reply = "fault", "cut", None
        exchange.response, exchange.chunk_sizes, exchange.chunk_times = sent, [len(sent)], []
