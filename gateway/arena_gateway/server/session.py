"""Takes a request through a source, and times and completes its exchange."""

import asyncio
import time
from collections.abc import Callable, Sequence
from urllib.parse import unquote

from arena_gateway import redaction
from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.scripted import replies
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.playback import play

# Is given each finished exchange, with its place in the order of arrival.
Recorder = Callable[[int, Exchange], None]

_STOPPED = "The gateway was stopped."


class Session:
    def __init__(self, source: Source, recorder: Recorder | None = None, secrets: Sequence[str] = ()) -> None:
        """`secrets` are masked in all that is kept, as are the keys that a client sends."""
        self._source = source
        self._recorder = recorder
        self._secrets = secrets
        self._opened = time.perf_counter()
        self._arrivals = 0
        self.open_requests = 0
        self.unserved: dict[str, None] = {}  # routes that its client asked for, and that do not exist
        self.other_providers: dict[str, None] = {}  # that its client tried to reach

    def now(self) -> float:
        return time.perf_counter() - self._opened

    async def handle(self, connection: Connection) -> None:
        started, position = self.now(), self._arrivals
        self._arrivals += 1
        connection.masker.add(
            [*self._secrets, *redaction.credentials_in(connection.headers, connection.query)]
        )
        exchange = self._begin(connection)
        exchange.started, exchange.request_headers = started, redaction.request_headers(connection.headers)
        exchange.method, exchange.path = connection.method, connection.path
        exchange.query = connection.query and _without_keys(connection.query)
        self.open_requests += 1
        try:
            await self._deliver(exchange, connection)
        except asyncio.CancelledError:  # the server is stopping, and has waited as long as it will
            exchange.kind, exchange.ending, exchange.error = "fault", "cut", _STOPPED
            if not connection.has_begun:
                await play(
                    replies.refused(connection.protocol, b"", ApiError(_STOPPED, status=503), "fault"),
                    connection,
                )
        finally:
            exchange.duration = self.now() - started
            _mask(exchange, connection.masker)
            if self._recorder:
                self._recorder(position, exchange)
            self.open_requests -= 1

    def _begin(self, connection: Connection) -> Exchange:
        return self._source.begin(connection)

    async def _deliver(self, exchange: Exchange, connection: Connection) -> None:
        await self._source.deliver(exchange, connection)


def _without_keys(query: str) -> str:
    """Overwrites each value that is named like a key, whatever it looks like."""
    return "&".join(
        name + equals + ("*" * len(value) if redaction.keys_in(f"{unquote(name)}={value}") else value)
        for name, equals, value in (pair.partition("=") for pair in query.split("&"))
    )


def _mask(exchange: Exchange, masker: redaction.Masker) -> None:
    """A relay has masked a real reply already. The mock's may repeat a part of its request."""
    if exchange.query:  # as in an error, even a short key is not there by chance
        exchange.query = masker.for_an_error().mask_text(exchange.query)
    if lengths := masker.lengths_in(exchange.request):
        exchange.masked, exchange.request = lengths, masker.mask(exchange.request)
        exchange.response = masker.mask(exchange.response)
        exchange.error = exchange.error and masker.mask_text(exchange.error)
