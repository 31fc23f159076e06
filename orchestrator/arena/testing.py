"""A scripted or replayed model for a test, and what it was sent."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from arena.own_agent import in_background, scripted_source
from arena.standalone import Standalone
from arena.wrapping import parse_faults
from arena_gateway.app import Gateway
from arena_gateway.capture import Exchange
from arena_gateway.client import Client
from arena_gateway.conversation import Call
from arena_gateway.sources import Source
from arena_gateway.sources.injection import FaultySource
from arena_gateway.sources.mock import MockSource
from arena_gateway.witness import Witness


class Model:
    """Until it is given a script or a recording, it answers with a fixed text."""

    def __init__(self) -> None:
        self.url = ""
        self.exchanges: list[Exchange] = []
        self._source: Source = MockSource()

    @property
    def base_url(self) -> str:
        return f"{self.url}/v1"

    @property
    def requests(self) -> list[Any]:
        """Each request's JSON body."""
        return [json.loads(exchange.request) for exchange in self.exchanges]

    @property
    def tool_calls(self) -> list[Call]:
        """The calls that the model made. Whether they ran is the agent's own affair."""
        return [call for exchange in self.exchanges if exchange.reply for call in exchange.reply.calls]

    def script(self, steps: list[object] | str | Path) -> None:
        self._source = scripted_source(steps if isinstance(steps, list) else Path(steps))

    def replay(
        self, run: str | Path, *, volatile: Sequence[str] = (), faults: Sequence[str | int] = ()
    ) -> None:
        if isinstance(volatile, str) or isinstance(faults, str):
            raise TypeError("`volatile` and `faults` each take a list")
        recording = Standalone("replay", recording=str(run), volatile=volatile)
        self._source = FaultySource(recording.source, parse_faults(list(map(str, faults))))

    def begin(self, client: Client) -> Exchange:
        # Listed before its reply is sent, so that a test which has the reply finds it here.
        self.exchanges.append(self._source.begin(client))
        return self.exchanges[-1]

    async def deliver(self, exchange: Exchange, client: Client) -> None:
        await self._source.deliver(exchange, client)


@contextlib.contextmanager
def running_model() -> Iterator[Model]:
    model = Model()
    with in_background(Gateway(standing=Witness(model))) as model.url:
        yield model
