"""A trial's tools as an MCP server, over streamable HTTP.

The official server cannot be made to break a connection or to forget a session, which is the point here.
"""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from itertools import count
from typing import Any
from urllib.parse import parse_qs

import msgspec
from starlette.types import Receive, Scope, Send

from arena_gateway.capture import MCP, Exchange
from arena_gateway.conversation import ApiError, Tool
from arena_gateway.protocols.mcp import SESSION, VERSION
from arena_gateway.protocols.reading import object_at
from arena_gateway.sources.connection import read_body, read_headers
from arena_gateway.spec import McpServer, ToolResult

WITH_SESSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
SESSIONLESS = "2026-07-28"

_SERVER = {"name": "wirearena", "version": "1"}
_CAPABILITIES = {"tools": {"listChanged": False}}
_PARSE_ERROR, _INVALID_REQUEST, _NO_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602
_INTERNAL_ERROR, _UNSUPPORTED_VERSION = -32603, -32022


class _Message(msgspec.Struct):
    method: str = ""
    id: int | str | None = None  # None: a notification
    params: dict[str, Any] | None = None


class _Refusal(Exception):
    def __init__(self, code: int, message: str, status: int = 200, **more: object) -> None:
        self.status, self.error = status, {"code": code, "message": message, **more}


class McpSession:
    """One trial's server, with however many sessions its client opens."""

    def __init__(self, spec: McpServer, run: Callable[[str, dict[str, Any]], Awaitable[ToolResult]]) -> None:
        self._spec = spec
        self._run = run
        self._sessions: set[str] = set()
        self._numbers = count(1)

    async def read(self, scope: Scope, receive: Receive) -> Exchange:
        headers, query = (
            read_headers(scope["headers"]),
            parse_qs(scope["query_string"].decode("latin-1"), True),
        )
        return Exchange(
            protocol=MCP,
            kind="turn",
            method=scope["method"],
            path=scope["path"],
            query=f"tools={query['tools'][0]}" if "tools" in query else "",  # without the trial's token
            request=await read_body(receive, headers.get("content-encoding")),
            request_headers={name: headers[name] for name in (SESSION, VERSION) if name in headers},
        )

    async def answer(self, exchange: Exchange, receive: Receive, send: Send) -> None:
        if exchange.method == "POST":
            await self._post(exchange)
        elif exchange.method == "DELETE":
            self._sessions.discard(exchange.request_headers.get(SESSION, ""))
            exchange.status = HTTPStatus.OK.value
        else:  # it has nothing to say unasked
            exchange.status, exchange.response_headers = 405, {"allow": "POST, DELETE"}
        await _send(exchange, receive, send)

    async def _post(self, exchange: Exchange) -> None:
        message = _Message()
        try:
            try:
                message = msgspec.json.decode(exchange.request, type=_Message)
            except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
                raise _Refusal(_PARSE_ERROR, f"Parse error: {error}", 400) from None
            is_sessionless = self._admit(exchange, message)
            if message.id is None or not message.method:
                exchange.status = 202
            elif message.method == "tools/call":
                await self._call(exchange, message, is_sessionless)
            else:
                result = self._result(exchange, message, is_sessionless)
                if is_sessionless:
                    result |= {"resultType": "complete", "cacheScope": "private", "ttlMs": 0}
                _reply(exchange, message, 200, result=result)
        except _Refusal as refusal:
            exchange.kind = "fault" if exchange.kind == "fault" else "invalid"
            _reply(exchange, message, refusal.status, error=refusal.error)
            if refusal.status == HTTPStatus.NOT_FOUND and self._spec.bare_404:
                exchange.response, exchange.response_headers = b"", {}

    def _admit(self, exchange: Exchange, message: _Message) -> bool:
        """Whether the request is of the revision that has no sessions."""
        version, session = map(exchange.request_headers.get, (VERSION, SESSION))
        if version not in (None, *WITH_SESSIONS) and not self._spec.sessions_only:
            if version == SESSIONLESS:
                return True
            versions = {"supported": [SESSIONLESS, *WITH_SESSIONS], "requested": version}
            raise _Refusal(_UNSUPPORTED_VERSION, "Unsupported protocol version", 400, data=versions)
        if message.method != "initialize" and session is None:
            raise _Refusal(_INVALID_REQUEST, "Bad Request: Missing session ID", 400)
        if message.method != "initialize" and session not in self._sessions:
            raise _Refusal(_INVALID_REQUEST, "Session not found", 404)
        return False

    def _result(self, exchange: Exchange, message: _Message, is_sessionless: bool) -> dict[str, Any]:
        params = message.params or {}
        match message.method, is_sessionless:
            case "initialize", False:
                exchange.response_headers[SESSION] = session = f"session-{next(self._numbers)}"
                self._sessions.add(session)
                asked = params.get("protocolVersion")
                version = asked if asked in WITH_SESSIONS else WITH_SESSIONS[-1]
                return {"protocolVersion": version, "capabilities": _CAPABILITIES, "serverInfo": _SERVER}
            case "server/discover", True:
                about = {"io.modelcontextprotocol/serverInfo": _SERVER}
                return {"supportedVersions": [SESSIONLESS], "capabilities": _CAPABILITIES, "_meta": about}
            case "ping", False:
                return {}
            case "tools/list", _:
                return self._page(self._tools(exchange), str(params.get("cursor") or 0))
        raise _Refusal(_NO_METHOD, "Method not found", 404 if is_sessionless else 200)

    def _tools(self, exchange: Exchange) -> list[Tool]:
        """Each role of a team has a URL that names its own."""
        names = exchange.query.removeprefix("tools=").split(",")
        return [tool for tool in self._spec.tools if not exchange.query or tool.name in names]

    def _page(self, tools: list[Tool], cursor: str) -> dict[str, Any]:
        if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
            raise _Refusal(_INVALID_PARAMS, "Invalid cursor")
        end = int(cursor) + (self._spec.page_size or len(tools))
        listed = [
            {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters}
            for tool in tools[int(cursor) : end]
        ]
        return {"tools": listed} | ({"nextCursor": str(end)} if end < len(tools) else {})

    async def _call(self, exchange: Exchange, message: _Message, is_sessionless: bool) -> None:
        name = (message.params or {}).get("name")
        if not any(tool.name == name for tool in self._tools(exchange)):
            raise _Refusal(_INVALID_PARAMS, f"Unknown tool: {name}", 400 if is_sessionless else 200)
        try:
            ran = await self._run(str(name), object_at(message.params or {}, "arguments"))
        except ApiError as error:
            raise _Refusal(_INTERNAL_ERROR, error.message) from None
        result: dict[str, Any] = {"content": [{"type": "text", "text": ran.text}], "isError": ran.raises}
        result |= msgspec.json.decode(ran.mcp or "{}") | (
            {"resultType": "complete"} if is_sessionless else {}
        )
        _reply(exchange, message, 200, result=result)
        exchange.response = b"event: message\ndata: %s\n\n" % exchange.response
        exchange.response_headers = {"content-type": "text/event-stream"}
        if ran.fault:
            self._spoil(exchange, ran)

    def _spoil(self, exchange: Exchange, ran: ToolResult) -> None:
        exchange.kind = "fault"
        match ran.fault:
            case "expired":
                self._sessions.clear()
                raise _Refusal(_INVALID_REQUEST, "Session not found", 404)
            case "rpc_error":
                raise _Refusal(_INTERNAL_ERROR, "Internal error")
            case "bad_gateway":
                exchange.status, exchange.response = 502, b"Bad Gateway"
                exchange.response_headers = {"content-type": "text/plain"}
            case "closed":
                exchange.status, exchange.response, exchange.ending = None, b"", "cut"
            case "cut":
                exchange.response, exchange.ending = exchange.response[: len(exchange.response) // 2], "cut"


def _reply(exchange: Exchange, message: _Message, status: int, **outcome: object) -> None:
    exchange.status = status
    exchange.response = msgspec.json.encode({"jsonrpc": "2.0", "id": message.id, **outcome})
    exchange.response_headers["content-type"] = "application/json"


async def _send(exchange: Exchange, receive: Receive, send: Send) -> None:
    if exchange.status is None:
        send.__self__.transport.close()  # type: ignore[attr-defined]  # ASGI has no way to hang up unanswered
        await receive()
        return
    is_whole = exchange.ending == "complete"
    headers = exchange.response_headers | (
        {"content-length": str(len(exchange.response))} if is_whole else {}
    )
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": exchange.status, "headers": encoded})
    await send({"type": "http.response.body", "body": exchange.response, "more_body": not is_whole})
