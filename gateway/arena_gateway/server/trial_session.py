"""One trial at the gateway: its source of replies, its tools, its limits and its capture."""

import asyncio
from collections import defaultdict
from typing import Any

import aiohttp
import msgspec
from starlette.types import Receive, Scope, Send

from arena_gateway.capture import Capture, Exchange, ToolRun
from arena_gateway.conversation import ApiError
from arena_gateway.protocols import DEFAULT_PROTOCOL
from arena_gateway.scripted import replies
from arena_gateway.server.mcp_server import McpSession
from arena_gateway.server.session import Session
from arena_gateway.server.turns import Turns
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.spec import ToolResult, TrialSpec
from arena_gateway.tools import run_tool

_LONGEST_WAIT_AT_CLOSE = 5.0


class TrialSession(Session):
    def __init__(self, spec: TrialSpec, source: Source, providers: ProviderConnections) -> None:
        super().__init__(source)
        self.spec = spec
        self.leg = 0
        self.turns = Turns(spec.turns)
        self._providers = providers
        self._capture = Capture()
        self._by_turn: defaultdict[int, list[Exchange]] = defaultdict(list)
        self._mcp = spec.mcp and McpSession(spec.mcp, self._run_tool)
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

    async def call_function(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if self._mcp:  # or the trial would pass without having used MCP
            self._note_our_fault(DEFAULT_PROTOCOL, "the adapter called a function, in a trial of MCP tools")
        return await self._run_tool(name, arguments)

    async def serve_mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._mcp:
            raise ApiError("This trial's tools are not served over MCP.", status=404)
        exchange = await self._mcp.read(scope, receive)
        exchange.started, exchange.leg = self.now(), self.leg
        if len(self._capture.mcp_exchanges) < self.spec.max_tool_runs:
            self._capture.mcp_exchanges.append(exchange)
        await self._mcp.answer(exchange, receive, send)
        exchange.duration = self.now() - exchange.started

    async def _run_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if name not in self.spec.tools:
            raise ApiError(f"This trial has no tool named {name!r}.", status=404)
        if len(self._capture.tool_runs) >= self.spec.max_tool_runs:
            raise ApiError(f"This trial has reached its limit of {self.spec.max_tool_runs} tool runs.")
        after, turn = len(self._capture.exchanges), self.turns.of_tool_run(name, arguments)
        run = ToolRun(
            name=name,
            arguments=arguments,
            result="",
            leg=self.leg,
            turn=turn,
            after=after,
            started=self.now(),
        )
        self._capture.tool_runs.append(run)
        url = self.spec.remote_tools.get(name)
        result = (
            await self._ask(url, name, arguments) if url else run_tool(name, self.spec.tools[name], arguments)
        )
        if result.fault == "expired":  # the call never reached the tool
            self._capture.tool_runs.pop()
        # A result that is lost on the wire is as an error: the model has only to hear that there is none.
        run.result, run.raised, run.mcp = result.text, result.raises or bool(result.fault), result.mcp
        await self.turns.after_effect(turn, name)
        return result

    async def _ask(self, url: str, name: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            async with self._providers.session.post(url, json=arguments, raise_for_status=True) as response:
                return msgspec.json.decode(await response.read(), type=ToolResult)
        except (aiohttp.ClientError, msgspec.DecodeError) as error:
            cause = f"the process that runs {name} gave no result ({type(error).__name__})"
            self._note_our_fault(DEFAULT_PROTOCOL, cause)
            return ToolResult(cause, raises=True)

    def _note_our_fault(self, protocol: str, cause: str) -> None:
        """So that what follows is not blamed on the framework."""
        self._capture.exchanges.append(Exchange(protocol=protocol, kind="broken", request=b"", error=cause))

    async def close(self) -> Capture:
        self.turns.close()
        # A worker's result can overtake the news that its client has left.
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=_LONGEST_WAIT_AT_CLOSE)
        for exchange in self._capture.exchanges:
            exchange.duration = exchange.duration or self.now() - exchange.started
        return self._capture

    def _begin(self, connection: Connection) -> Exchange:
        connection.turn = turn = self.turns.of_request(connection)
        if limit := self._limit_reached(self._by_turn[turn]):
            refusal = ApiError(f"This trial has reached its limit of {limit}.", code="trial_limit")
            exchange = replies.refused(connection.protocol, connection.body, refusal, "capped")
        else:
            exchange = super()._begin(connection)
        exchange.leg, exchange.turn = self.leg, turn
        self.turns.note(exchange)
        # One exchange past the bound shows that it was hit; a runaway loop must not fill the memory.
        if len(self._by_turn[turn]) <= self.spec.max_attempts:
            self._by_turn[turn].append(exchange)
            self._capture.exchanges.append(exchange)
        return exchange

    async def _deliver(self, exchange: Exchange, connection: Connection) -> None:
        await self.turns.before_reply()
        await super()._deliver(exchange, connection)

    def _limit_reached(self, exchanges: list[Exchange]) -> str | None:
        if sum(exchange.answered for exchange in exchanges) >= self.spec.max_calls:
            return f"{self.spec.max_calls} model calls"
        return f"{self.spec.max_attempts} attempts" if len(exchanges) >= self.spec.max_attempts else None
