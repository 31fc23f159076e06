"""The gateway's HTTP face: the model's routes, the tool service and the control API."""

import contextlib
import ipaddress
import re
from collections.abc import AsyncIterator, Collection
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from arena_gateway.conversation import ApiError
from arena_gateway.protocols import DEFAULT_PROTOCOL, PROTOCOLS, ROUTES, Route, route_for
from arena_gateway.protocols.decoding import decode_request
from arena_gateway.server.control import control_routes
from arena_gateway.server.session import Session
from arena_gateway.server.trial_session import TrialSession
from arena_gateway.sources.connection import Connection, read_body, read_headers
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.mock import MockSource
from arena_gateway.tokens.tokenizer import load_tokenizer

OTHER_PROVIDERS = "/unserved"  # below it, a name for each provider whose protocol the gateway does not speak

_MOST_UNSERVED = 10
_TRIAL_PREFIX = re.compile(r"(?:/t/([^/]+))?(.*)", re.DOTALL)
_LOCAL_NAMES = ("localhost", "host.docker.internal")
_arguments = msgspec.json.Decoder(dict[str, Any])
_turns = msgspec.json.Decoder(list[int])


class Gateway(FastAPI):
    def __init__(
        self,
        control_secret: str | None = None,
        default_session: Session | None = None,
        providers: ProviderConnections | None = None,
        host_names: Collection[str] | None = (),
    ) -> None:
        """`default_session` answers at /v1. Without a secret there is no control API, and so no trial.

        `host_names` are those by which clients may call it, beside the local ones. None allows any.
        """
        # A user's own OpenTelemetry set-up would otherwise export our URLs, which hold tokens.
        silent: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
        super().__init__(
            openapi_url=None, lifespan=Gateway._lifespan, redirect_slashes=False, telemetry=silent
        )
        load_tokenizer()  # now, and not while a reply is being timed
        self._trials: dict[str, TrialSession] = {}
        self.guests: dict[str, Session] = {}  # by token, like trials, but with no script or tools of ours
        self._host_names = None if host_names is None else {*_LOCAL_NAMES, *host_names}
        self.default_session = default_session or Session(MockSource())
        self._providers = providers or ProviderConnections()
        self.add_route("/t/{token}/tools/{name}", self._run_tool, ["POST"])
        self.add_route("/t/{token}/turns", self._begin_turns, ["POST"])
        self.add_route("/t/{token}/cancel", self._await_cancel)
        self.add_route("/healthz", _health)
        if control_secret:
            self.router.routes += control_routes(self._trials, self._providers, control_secret)
        for expected in (ApiError, HTTPException):
            self.add_exception_handler(expected, self._error_response)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The model's routes are plain ASGI: bodies stay bytes, and a reply may be cut short on purpose."""
        token, path = _token_and_path(scope["path"]) if scope["type"] == "http" else (None, "")
        if path == "/mcp" and not token:
            await self._serve_mcp(scope, receive, send)
            return
        headers = read_headers(scope["headers"]) if path else {}
        protocol = route_for(path, headers)
        if path.startswith(OTHER_PROVIDERS):
            name = path.removeprefix(OTHER_PROVIDERS).lstrip("/").partition("/")[0][:64]
            _note(self.guests.get(token or "", self.default_session).other_providers, name)
            refusal = ApiError(f"wirearena does not serve the provider that {name} is for.", status=404)
            await _refuse(ROUTES[DEFAULT_PROTOCOL], refusal)(scope, receive, send)
            return
        # A trial is a chat and nothing else.
        if protocol is None or (token in self._trials and protocol.NAME not in PROTOCOLS):
            await super().__call__(scope, receive, send)
            return
        try:
            if headers.get("upgrade", "").lower() == "websocket":  # on this status, clients fall back to HTTP
                _note(self.default_session.unserved, f"WebSocket {path}")
                raise ApiError("The gateway takes no WebSocket. Use HTTP.", status=426)
            if scope["method"] != "POST" and protocol.ONLY_POST:
                raise ApiError(f"Method Not Allowed: {scope['method']} {scope['path']}", status=405)
            if not {".", ".."}.isdisjoint(path.split("/")):  # or a key could go to another path of its host
                raise ApiError("A path may not hold . or .. as a part.", status=404)
            if "origin" in headers:  # any web page can post to a local port, and this one may hold a key
                raise ApiError("The gateway takes no requests from web pages.", status=403)
            if not (token or self._answers_to(headers.get("host", ""))):
                raise ApiError(
                    "The gateway does not answer to this Host. Call it by its address.", status=403
                )
            session = (self.guests.get(token) or self._trial(token)) if token else self.default_session
            query = scope["query_string"].decode("latin-1")
            body = await read_body(receive, headers.get("content-encoding"))
            await session.handle(
                Connection(protocol, body, headers, query, receive, send, scope["method"], path)
            )
        except ApiError as refusal:
            await _refuse(protocol, refusal)(scope, receive, send)

    def _answers_to(self, host: str) -> bool:
        """A web page can point a name of its own at this machine, and so pass for a local client."""
        name = host.lower().rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host.lower()
        if self._host_names is None or name in ("127.0.0.1", "", *self._host_names):
            return True
        with contextlib.suppress(ValueError):
            return bool(ipaddress.ip_address(name.strip("[]")))
        return name.endswith(".localhost")

    def _trial(self, token: str) -> TrialSession:
        if trial := self._trials.get(token):
            return trial
        raise ApiError("No trial is open at this URL.", status=404, code="unknown_trial")

    async def _run_tool(self, request: Request) -> Response:
        arguments = decode_request(_arguments, await read_body(request.receive))
        trial = self._trial(request.path_params["token"])
        result = await trial.call_function(request.path_params["name"], arguments)
        return _json(msgspec.json.encode({"result": result.text, "raised": result.raises}))

    async def _serve_mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The token is in the query, since some clients put a server's path into each tool's name."""
        try:
            await self._trial(Request(scope).query_params.get("trial", "")).serve_mcp(scope, receive, send)
        except ApiError as refusal:
            await _refuse(ROUTES[DEFAULT_PROTOCOL], refusal)(scope, receive, send)

    async def _begin_turns(self, request: Request) -> Response:
        turns = decode_request(_turns, await read_body(request.receive))
        self._trial(request.path_params["token"]).turns.begin(turns)
        return _json(b"null")

    async def _await_cancel(self, request: Request) -> Response:
        return _json(
            msgspec.json.encode(await self._trial(request.path_params["token"]).turns.is_cancelled())
        )

    async def _error_response(self, request: Request, error: Exception) -> Response:
        path = request.scope["path"]
        if isinstance(error, HTTPException):
            if error.status_code == 404:
                _note(self.default_session.unserved, f"{request.method} {path}")
            error = ApiError(f"{error.detail}: {request.method} {path}", status=error.status_code)
        assert isinstance(error, ApiError)
        near = (route for route in ROUTES.values() if route.is_near(path))
        return _refuse(next(near, ROUTES[DEFAULT_PROTOCOL]), error)

    @contextlib.asynccontextmanager
    async def _lifespan(self) -> AsyncIterator[None]:
        yield
        await self._providers.close()


def _token_and_path(path: str) -> tuple[str | None, str]:
    """The token of the trial that a path names, if any, and the rest of the path."""
    parts = _TRIAL_PREFIX.match(path)
    assert parts
    return parts[1], parts[2]


def _note(seen: dict[str, None], name: str) -> None:
    if len(seen) < _MOST_UNSERVED:
        seen[name] = None


async def _health(_: Request) -> Response:
    return _json(b'{"status":"ok"}')


def _refuse(protocol: Route, refusal: ApiError) -> Response:
    return _json(protocol.render_error(refusal), refusal.status)


def _json(body: bytes, status: int = 200) -> Response:
    return Response(body, status, media_type="application/json")
