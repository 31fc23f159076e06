"""Sources that pass each request on to one of several others."""

from collections.abc import Callable

from arena_gateway.capture import Exchange
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.playback import play
from arena_gateway.sources.replay import miss


class Choice:
    """`choose` returns the source for a request, or says why there is none."""

    def __init__(self, choose: Callable[[Connection], Source | str]) -> None:
        self._choose = choose
        self._chosen: dict[int, Source] = {}  # by the identity of an exchange under way

    def begin(self, connection: Connection) -> Exchange:
        source = self._choose(connection)
        return miss(connection, source) if isinstance(source, str) else self._begin_at(source, connection)

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        source = self._chosen.pop(id(exchange), None)
        await (source.deliver(exchange, connection) if source else play(exchange, connection))

    def _begin_at(self, source: Source, connection: Connection) -> Exchange:
        exchange = source.begin(connection)
        self._chosen[id(exchange)] = source
        return exchange


class Fallback(Choice):
    """Asks the second source for whatever the first one misses."""

    def __init__(self, first: Source, second: Source) -> None:
        super().__init__(lambda _: first)
        self._second = second
        self.misses = 0

    def begin(self, connection: Connection) -> Exchange:
        exchange = super().begin(connection)
        if exchange.kind != "miss":
            return exchange
        del self._chosen[id(exchange)]
        self.misses += 1
        return self._begin_at(self._second, connection)
