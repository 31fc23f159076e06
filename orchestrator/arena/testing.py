"""A scripted or replayed model for a test, and what it was sent."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.own_agent.cassette import Cassette, explain_miss
from arena.own_agent.playing import Playing
from arena.own_agent.proxy import Proxy, unserved_provider
from arena.own_agent.scripts import load_script
from arena.recordings.cassette_reader import metered
from arena_gateway.capture import MCP, Exchange
from arena_gateway.conversation import Call
from arena_gateway.protocols.reading import load
from arena_gateway.scripted.task_script import TaskScript
from arena_gateway.server.session import Session
from arena_gateway.sources import Source
from arena_gateway.sources.choice import Choice
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.mcp import McpSource
from arena_gateway.sources.mock import MockSource

_LONGEST_WAIT = 2.0  # seconds for a test's open requests, once it has ended


class Model:
    """Until it is given a script, a recording or a cassette, it answers with a fixed text."""

    def __init__(self, mcp: McpSource, secrets: Sequence[str] = ()) -> None:
        self.url = ""
        self.cassette: Cassette | None = None
        self.mcp = mcp
        self.session = Session(self, self._note, secrets)
        self.problems: list[str] = []  # of requests that never reached it
        self._exchanges: list[Exchange] = []
        self._source: Source = MockSource()
        self._choice = Choice(lambda request: self.mcp if request.protocol.NAME == MCP else self._source)
        self._to_be_played: list[Playing] = []

    @property
    def exchanges(self) -> list[Exchange]:
        """Those with a provider. A cassette's replies are read only here, since most tests never look."""
        own = [each for each in self._exchanges if each.protocol != MCP]
        return [metered(each) if each.real and each.answered and not each.usage else each for each in own]

    @property
    def base_url(self) -> str:
        return f"{self.url}/v1"

    @property
    def requests(self) -> list[Any]:
        """Each request's JSON body, or None where it has none."""
        return [load(each.request) for each in self._exchanges if each.protocol != MCP]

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
        if recording.cassette and not recording.cassette.path.exists():
            raise InputError(f"There is no cassette {run}.")
        self.mcp = recording.mcp_source
        self._play(recording.source, faults, allow_unplayed)

    def insert(self, cassette: Cassette, allow_unplayed: bool) -> None:
        self.cassette = cassette
        self._play(cassette.source, (), allow_unplayed or cassette.record != "none")

    def wait_for_open_requests(self) -> None:
        """A client can have its reply a moment before the gateway is done with it."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while self.session.open_requests and time.monotonic() < deadline:
            time.sleep(0.0002)

    def failed_request(self) -> str | None:
        """Why the gateway could not answer a request, if there was one such."""
        for exchange in self._exchanges:
            if exchange.kind in ("miss", "over_budget"):
                return explain_miss(self.cassette, exchange)
        return next(iter(self.problems), unserved_provider(self.session))

    @property
    def was_asked(self) -> bool:
        return bool(self._exchanges)

    def left_unplayed(self) -> str | None:
        found = [sentence for playing in self._to_be_played for sentence in playing.left_unplayed()]
        return " ".join([*found, "allow_unplayed=True accepts that."]) if found else None

    def begin(self, connection: Connection) -> Exchange:
        # Listed before its reply is sent, so that a test which has the reply finds it here.
        self._exchanges.append(self._choice.begin(connection))
        return self._exchanges[-1]

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        await self._choice.deliver(exchange, connection)

    def _note(self, position: int, exchange: Exchange) -> None:
        if self.cassette:
            self.cassette.note(position, exchange)

    def _play(self, source: TaskScript | Source, faults: Sequence[str | int], allow_unplayed: bool) -> None:
        if isinstance(faults, str):
            raise TypeError("`volatile` and `faults` each take a list")
        playing = Playing.of(source, list(map(str, faults)), self.mcp)
        self._source = playing.source
        if not allow_unplayed:
            self._to_be_played.append(playing)
