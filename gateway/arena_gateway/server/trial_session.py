"""One trial at the gateway: its source of replies, its tools, its limits and its capture."""

import asyncio
from typing import Any

import aiohttp
import msgspec

from arena_gateway.capture import Capture, Exchange, ToolRun
from arena_gateway.conversation import ApiError
from arena_gateway.protocols import DEFAULT_PROTOCOL
from arena_gateway.scripted import replies
from arena_gateway.server.session import Session
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.spec import ToolResult, TrialSpec
from arena_gateway.tools import run_tool

_LONGEST_WAIT_AT_CLOSE = 5.0


class TrialSession(Session):
    def __init__(self, spec: TrialSpec, source: Source) -> None:
        super().__init__(source)
        self.spec = spec
        self.leg = 0
        self._capture = Capture()
        self._in_flight: set[asyncio.Future[None]] = set()

    async def handle(self, connection: Connection) -> None:
        done = asyncio.get_running_loop().create_future()
        self._in_flight.add(done)
        try:
            await super().handle(connection)
        except Exception as error:
            self._note_our_fault(connection.protocol.NAME, repr(error))
            raise
        finally:
            self._in_flight.remove(done)
            done.set_result(None)

    async def run_tool(self, name: str, arguments: dict[str, Any], providers: ProviderConnections) -> ToolRun:
        if name not in self.spec.tools:
            raise ApiError(f"This trial has no tool named {name!r}.", status=404)
        if len(self._capture.tool_runs) >= self.spec.max_tool_runs:
            raise ApiError(f"This trial has reached its limit of {self.spec.max_tool_runs} tool runs.")
        after = len(self._capture.exchanges)
        run = ToolRun(
            name=name, arguments=arguments, result="", leg=self.leg, after=after, started=self.now()
        )
        self._capture.tool_runs.append(run)
        if url := self.spec.remote_tools.get(name):
            try:
                async with providers.session.post(url, json=arguments, raise_for_status=True) as response:
                    result = msgspec.json.decode(await response.read(), type=ToolResult)
            except (aiohttp.ClientError, msgspec.DecodeError) as error:
                cause = f"the process that runs {name} gave no result ({type(error).__name__})"
                self._note_our_fault(DEFAULT_PROTOCOL, cause)
                result = ToolResult(cause, raises=True)
        else:
            result = run_tool(name, self.spec.tools[name], arguments)
        run.result, run.raised = result.text, result.raises
        return run

    def _note_our_fault(self, protocol: str, cause: str) -> None:
        """So that what follows is not blamed on the framework."""
        self._capture.exchanges.append(Exchange(protocol=protocol, kind="broken", request=b"", error=cause))

    async def close(self) -> Capture:
        # A worker's result can overtake the news that its client has left.
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=_LONGEST_WAIT_AT_CLOSE)
        for exchange in self._capture.exchanges:
            exchange.duration = exchange.duration or self.now() - exchange.started
        return self._capture

    def _begin(self, connection: Connection) -> Exchange:
        if limit := self._limit_reached():
            refusal = ApiError(f"This trial has reached its limit of {limit}.", code="trial_limit")
            exchange = replies.refused(connection.protocol, connection.body, refusal, "capped")
        else:
            exchange = super()._begin(connection)
        exchange.leg = self.leg
        # One exchange past the bound shows that it was hit; a runaway loop must not fill the memory.
        if len(self._capture.exchanges) <= self.spec.max_attempts:
            self._capture.exchanges.append(exchange)
        return exchange

    def _limit_reached(self) -> str | None:
        exchanges = self._capture.exchanges
        if sum(exchange.answered for exchange in exchanges) >= self.spec.max_calls:
            return f"{self.spec.max_calls} model calls"
        return f"{self.spec.max_attempts} attempts" if len(exchanges) >= self.spec.max_attempts else None
