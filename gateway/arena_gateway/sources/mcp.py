"""Stands between a program and its MCP servers: replays what was recorded, and may relay the rest."""

import asyncio
import dataclasses
import secrets
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace
from starlette.types import Message

from arena_gateway.capture import MCP, OUR_OWN, Exchange
from arena_gateway.protocols import mcp
from arena_gateway.protocols.reading import Json, load
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.live.relay import Relay
from arena_gateway.sources.playback import play
from arena_gateway.sources.replay import miss
from arena_gateway.sources.replay.matching import canonical
from arena_gateway.sources.replay.nearest import difference
from arena_gateway.sources.replay.same_request import Key, Keys
from arena_gateway.spec import Upstream

_INITIALIZED = b'{"jsonrpc":"2.0","method":"notifications/initialized"}'


@dataclasses.dataclass
class _Session:
    """One that began with a replayed reply. The server learns of it only if it has to be asked."""

    opening: Connection
    real: asyncio.Task[str | None] | None = None  # the server's id for it


class McpSource:
    def __init__(
        self,
        recorded: Iterable[Exchange],
        volatile: Sequence[str],
        servers: Mapping[str, Upstream],
        providers: ProviderConnections,
    ) -> None:
        """`servers` is by path, and has only those that may be asked."""
        self.relayed = 0
        self._volatile, self._servers, self._providers = volatile, servers, providers
        self._sessions: dict[str, _Session] = {}
        self._keys = Keys()
        self._replies: defaultdict[Key, deque[Exchange]] = defaultdict(deque)
        self._calls: set[Key] = set()
        for exchange in (each for each in recorded if each.protocol == MCP and each.kind not in OUR_OWN):
            if (bare := mcp.essence(exchange)) and (question := load(bare.request)):
                self._keys.add(key := self._key(bare.path, question), bare.masked)
                self._replies[key].append(bare)
                self._calls |= {key} if mcp.is_a_call(question) else set()

    def unplayed(self) -> int:
        return sum(len(self._replies[key]) for key in self._calls)

    def begin(self, connection: Connection) -> Exchange:
        asked = Exchange(protocol=MCP, kind="turn", request=connection.body)
        session = self._sessions.get(connection.headers.get(mcp.SESSION, ""))
        may_relay = connection.path in self._servers
        if connection.method == "GET":  # what a server says unasked could not be replayed at the same moment
            return replace(asked, status=405)
        if (question := mcp.question_in(connection.body)) is None:
            is_for_the_server = may_relay and (session is None or session.real is not None)
            return replace(asked, real=True) if is_for_the_server else replace(asked, status=202)
        key = self._key(connection.path, question)
        if queue := next(filter(None, (self._replies[each] for each in self._keys.like(key))), None):
            return self._replayed(
                queue.popleft() if mcp.is_a_call(question) else queue[0], connection, question
            )
        if may_relay:
            self.relayed += 1
            return replace(asked, real=True)
        if question["method"] == "ping":  # which some clients send by the clock
            return self._replayed(replace(asked, status=200, response=b'{"result":{}}'), connection, question)
        others = [body for path, body in self._replies if path == key[0]]
        how = (
            difference(connection.masker.mask(key[1]), others) if others else "It holds none for this server."
        )
        how = "It has been sent more often than it was recorded." if key[1] in others else how
        return miss(connection, f"This MCP request is not in the recording. {how}")

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        if not exchange.real:
            if exchange.status is not None or exchange.ending == "abandoned":
                await play(exchange, connection)
            return
        if session := self._sessions.get(connection.headers.get(mcp.SESSION, "")):
            session.real = session.real or asyncio.create_task(self._open(session.opening, connection))
            connection = _in_session(connection, await session.real)
        await self._relay(exchange, connection)
        is_whole = mcp.outcome_in(exchange.response) or (
            exchange.status in (200, 202, 204) and not exchange.response
        )
        exchange.kind = "turn" if is_whole and not exchange.error else "fault"

    def _key(self, path: str, question: Json) -> Key:
        return path, canonical(msgspec.json.encode(question), self._volatile)

    def _replayed(self, recorded: Exchange, connection: Connection, question: Json) -> Exchange:
        exchange = replace(
            recorded, request=connection.body, real=False, response_headers=dict(recorded.response_headers)
        )
        if outcome := mcp.outcome_in(recorded.response):
            envelope = {"jsonrpc": "2.0", "id": (load(connection.body) or {}).get("id")}
            exchange.response = msgspec.json.encode(envelope | outcome)
        if question["method"] == "initialize":
            exchange.response_headers[mcp.SESSION] = name = secrets.token_hex(8)
            self._sessions[name] = _Session(connection)
        return exchange

    async def _open(self, opening: Connection, later: Connection) -> str | None:
        """Has the handshake with the server that the client had with the recording."""
        opened = await self._ask(opening)
        name = opened.response_headers.get(mcp.SESSION)
        await self._ask(_in_session(dataclasses.replace(later, body=_INITIALIZED), name))
        return name

    async def _ask(self, connection: Connection) -> Exchange:
        async def ignore(_: Message) -> None:
            pass

        exchange = Exchange(protocol=MCP, kind="turn", request=connection.body)
        await self._relay(exchange, dataclasses.replace(connection, send=ignore, receive=asyncio.Future))
        return exchange

    async def _relay(self, exchange: Exchange, connection: Connection) -> None:
        server = self._servers[connection.path]
        connection.masker.add(server.secrets, are_real=True)
        await Relay(exchange, connection, server, client_may_sign=True).run(self._providers)


def _in_session(connection: Connection, name: str | None) -> Connection:
    headers = {key: value for key, value in connection.headers.items() if key != mcp.SESSION}
    return dataclasses.replace(connection, headers=headers | ({mcp.SESSION: name} if name else {}))
