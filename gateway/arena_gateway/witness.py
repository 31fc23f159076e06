"""Takes a request through a source, and times and completes its exchange."""

import time
from collections.abc import Callable

from arena_gateway import redaction
from arena_gateway.capture import Exchange
from arena_gateway.client import Client
from arena_gateway.sources import Source

# Is given each finished exchange, with its place in the order of arrival.
Recorder = Callable[[int, Exchange], None]


class Witness:
    def __init__(self, source: Source, recorder: Recorder | None = None) -> None:
        self._source = source
        self._recorder = recorder
        self._opened = time.perf_counter()
        self._arrivals = 0

    def now(self) -> float:
        return time.perf_counter() - self._opened

    async def handle(self, client: Client) -> None:
        started, position = self.now(), self._arrivals
        self._arrivals += 1
        exchange = self._begin(client)
        exchange.started, exchange.request_headers = started, redaction.request_headers(client.headers)
        try:
            await self._source.deliver(exchange, client)
        finally:
            exchange.duration = self.now() - started
            if self._recorder:
                self._recorder(position, exchange)

    def _begin(self, client: Client) -> Exchange:
        return self._source.begin(client)
