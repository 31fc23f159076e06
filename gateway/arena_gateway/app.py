"""The gateway's HTTP face: the model's routes, the tool service and the control API."""

import contextlib
import logging
import re
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from arena_gateway.client import Client, read_body
from arena_gateway.control import control_routes
from arena_gateway.conversation import Refusal
from arena_gateway.protocols import PROTOCOLS, Protocol
from arena_gateway.protocols.decoding import decode_request
from arena_gateway.sources.live import Providers
from arena_gateway.sources.mock import MockSource
from arena_gateway.trial import Trial
from arena_gateway.witness import Witness

_MOST_UNSERVED = 10
_BY_PATH = {protocol.PATH: protocol for protocol in PROTOCOLS.values()}
_MODEL_ROUTE = re.compile(f"(?:/t/([^/]+))?/v1({'|'.join(_BY_PATH)})")
_arguments = msgspec.json.Decoder(dict[str, Any])

# An unfinished reply is how a provider's broken stream is passed on, so it is no error of ours.
logging.getLogger("uvicorn.error").addFilter(
    lambda record: "without completing response" not in str(record.msg)
)


class Gateway(FastAPI):
    def __init__(
        self,
        control_secret: str | None = None,
        standing: Witness | None = None,
        providers: Providers | None = None,
    ) -> None:
        """`standing` answers at /v1. Without a secret there is no control API, and so there are no trials."""
        # A user's own OpenTelemetry set-up would otherwise export our URLs, which hold tokens.
        silent: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
        super().__init__(
            openapi_url=None, lifespan=Gateway._lifespan, redirect_slashes=False, telemetry=silent
        )
        self._trials: dict[str, Trial] = {}
        self.unserved: dict[str, None] = {}  # routes that clients asked for, and that do not exist
        self._standing = standing or Witness(MockSource())
        self._providers = providers or Providers()
        self.add_route("/t/{token}/tools/{name}", self._run_tool, ["POST"])
        self.add_route("/healthz", _health)
        if control_secret:
            self.router.routes += control_routes(self._trials, self._providers, control_secret)
        for expected in (Refusal, HTTPException):
            self.add_exception_handler(expected, self._error_response)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The model's routes are plain ASGI: bodies stay bytes, and a reply may be cut short on purpose."""
        route = _MODEL_ROUTE.fullmatch(scope["path"]) if scope["type"] == "http" else None
        if route is None:
            await super().__call__(scope, receive, send)
            return
        protocol = _BY_PATH[route[2]]
        try:
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
            if scope["method"] != "POST":
                raise Refusal(f"Method Not Allowed: {scope['method']} {scope['path']}", status=405)
            if "origin" in headers:  # any web page can post to a local port, and this one may hold a key
                raise Refusal("The gateway takes no requests from web pages.", status=403)
            witness = self._trial(route[1]) if route[1] else self._standing
            query = scope["query_string"].decode("latin-1")
            await witness.handle(Client(protocol, await read_body(receive), headers, query, receive, send))
        except Refusal as refusal:
            await _refuse(protocol, refusal)(scope, receive, send)

    def _trial(self, token: str) -> Trial:
        if trial := self._trials.get(token):
            return trial
        raise Refusal("No trial is open at this URL.", status=404, code="unknown_trial")

    async def _run_tool(self, request: Request) -> Response:
        arguments = decode_request(_arguments, await read_body(request.receive))
        trial = self._trial(request.path_params["token"])
        run = await trial.run_tool(request.path_params["name"], arguments, self._providers)
        return _json(msgspec.json.encode({"result": run.result, "raised": run.raised}))

    async def _error_response(self, request: Request, error: Exception) -> Response:
        path = request.scope["path"]
        if isinstance(error, HTTPException):
            if error.status_code == 404 and len(self.unserved) < _MOST_UNSERVED:
                self.unserved[f"{request.method} {path}"] = None
            error = Refusal(f"{error.detail}: {request.method} {path}", status=error.status_code)
        assert isinstance(error, Refusal)
        return _refuse(PROTOCOLS["messages" if "/v1/messages" in path else "chat"], error)

    @contextlib.asynccontextmanager
    async def _lifespan(self) -> AsyncIterator[None]:
        yield
        await self._providers.close()


async def _health(_: Request) -> Response:
    return _json(b'{"status":"ok"}')


def _refuse(protocol: Protocol, refusal: Refusal) -> Response:
    return _json(protocol.render_error(refusal), refusal.status)


def _json(body: bytes, status: int = 200) -> Response:
    return Response(body, status, media_type="application/json")
