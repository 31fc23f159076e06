"""Where a reply comes from: a script, a live provider or a recording."""

from typing import Protocol

from arena_gateway.capture import Exchange
from arena_gateway.client import Client


class Source(Protocol):
    def begin(self, client: Client) -> Exchange:
        """The exchange, as far as it is known before any waiting."""

    async def deliver(self, exchange: Exchange, client: Client) -> None:
        """Sends the reply, and completes the exchange."""
