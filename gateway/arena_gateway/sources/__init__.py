"""Where a reply comes from: a script, a live provider or a recording."""

from typing import Protocol

from arena_gateway.capture import Exchange
from arena_gateway.sources.connection import Connection


class Source(Protocol):
    def begin(self, connection: Connection) -> Exchange:
        """The exchange, as far as it is known before any waiting."""

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        """Sends the reply, and completes the exchange."""
