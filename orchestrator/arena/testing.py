"""A scripted or replayed model for a test, and what it was sent."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from arena.own_agent.in_process import in_background
from arena.own_agent.playing import Playing
from arena.own_agent.proxy import Proxy, unserved_provider
from arena.own_agent.scripts import load_script
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Call
from arena_gateway.scripted.task_script import TaskScript
from arena_gateway.server.app import Gateway
from arena_gateway.server.session import Session
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.mock import MockSource


class Model:
    """Until it is given a script or a recording, it answers with a fixed text."""

    def __init__(self) -> None:
        self.url = ""
        self.exchanges: list[Exchange] = []
        self.app = Gateway(default_session=Session(self))
        self._source: Source = MockSource()
        self._to_be_played: list[Playing] = []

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
        whole = (each for each in self.exchanges if not (each.kind == "fault" and each.error))
        return [call for exchange in whole if exchange.reply for call in exchange.reply.calls]

    def script(
        self,
        steps: list[object] | str | Path,
        *,
        faults: Sequence[str | int] = (),
        allow_unplayed: bool = False,
    ) -> None:
        """Answers from these steps, or from a YAML file of them. The test fails if any is not reached."""
        self._play(load_script(steps if isinstance(steps, list) else Path(steps)), faults, allow_unplayed)

    def replay(
        self,
        run: str | Path,
        *,
        volatile: Sequence[str] = (),
        faults: Sequence[str | int] = (),
        allow_unplayed: bool = False,
    ) -> None:
        """Answers from a recording. The test fails on a miss, and if a reply or a fault is not reached."""
        if isinstance(volatile, str):
            raise TypeError("`volatile` and `faults` each take a list")
        recording = Proxy("replay", recording=str(run), volatile=volatile)
        self._play(recording.source, faults, allow_unplayed)

    def failed_request(self) -> str | None:
        """Why the gateway could not answer a request, if there was one such."""
        misses = (f"Replay miss. {exchange.error}" for exchange in self.exchanges if exchange.kind == "miss")
        return next(misses, unserved_provider(self.app))

    def left_unplayed(self) -> str | None:
        found = [sentence for playing in self._to_be_played for sentence in playing.left_unplayed()]
        return " ".join([*found, "allow_unplayed=True accepts that."]) if found else None

    def begin(self, connection: Connection) -> Exchange:
        # Listed before its reply is sent, so that a test which has the reply finds it here.
        self.exchanges.append(self._source.begin(connection))
        return self.exchanges[-1]

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        await self._source.deliver(exchange, connection)

    def _play(self, source: TaskScript | Source, faults: Sequence[str | int], allow_unplayed: bool) -> None:
        if isinstance(faults, str):
            raise TypeError("`volatile` and `faults` each take a list")
        playing = Playing.of(source, list(map(str, faults)))
        self._source = playing.source
        if not allow_unplayed:
            self._to_be_played.append(playing)


@contextlib.contextmanager
def running_model() -> Iterator[Model]:
    model = Model()
    with in_background(model.app) as model.url:
        yield model
