"""The gateway's HTTP face: the model's routes, the tool service and the control API."""

import contextlib
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from arena_gateway.client import Client
from arena_gateway.control import control_router
from arena_gateway.conversation import Refusal
from arena_gateway.protocols import PROTOCOLS, Protocol
from arena_gateway.protocols.decoding import decode
from arena_gateway.sources.live import Providers
from arena_gateway.sources.mock import MockSource
from arena_gateway.trial import Trial
from arena_gateway.witness import Witness

LARGEST_BODY = 32 * 2**20

_arguments = msgspec.json.Decoder(dict[str, Any])

# An unfinished reply is how a provider's broken stream is passed on, so it is no error of ours.
logging.getLogger("uvicorn.error").addFilter(
    lambda record: "without completing response" not in str(record.msg)
)


def create_app(
    control_secret: str | None = None, standing: Witness | None = None, providers: Providers | None = None
) -> FastAPI:
    """`standing` answers at /v1. Without a secret there is no control API, and so there are no trials."""
    trials: dict[str, Trial] = {}
    at_v1, shared = standing or Witness(MockSource()), providers or Providers()

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await shared.close()

    def trial_of(scope: Scope) -> Trial:
        if trial := trials.get(scope["path_params"]["token"]):
            return trial
        raise Refusal("No trial is open at this URL.", status=404, code="unknown_trial")

    async def run_tool(request: Request) -> Response:
        arguments = decode(_arguments, await _body(request.receive))
        run = await trial_of(request.scope).run_tool(request.path_params["name"], arguments, shared)
        return _json(msgspec.json.encode({"result": run.result, "raised": run.raised}))

    async def health(_: Request) -> Response:
        return _json(b'{"status":"ok"}')

    app = FastAPI(openapi_url=None, lifespan=lifespan, redirect_slashes=False)
    for protocol in PROTOCOLS.values():
        for prefix, witness_of in (("", lambda _: at_v1), ("/t/{token}", trial_of)):
            endpoint = _ModelEndpoint(protocol, witness_of)
            app.router.routes.append(Route(f"{prefix}/v1{protocol.PATH}", endpoint, methods=["POST"]))
    app.add_route("/t/{token}/tools/{name}", run_tool, ["POST"])
    app.add_route("/healthz", health)
    if control_secret:
        app.include_router(control_router(trials, shared, control_secret))
    for expected in (Refusal, HTTPException, ClientDisconnect):
        app.add_exception_handler(expected, _error_response)
    return app


class _ModelEndpoint:
    """Plain ASGI: bodies stay bytes, and a reply may be cut short on purpose."""

    def __init__(self, protocol: Protocol, witness_of: Callable[[Scope], Witness]) -> None:
        self._protocol = protocol
        self._witness_of = witness_of

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if "origin" in headers:  # any web page can post to a local port, and this one may hold a key
            raise Refusal("The gateway takes no requests from web pages.", status=403)
        witness, query = self._witness_of(scope), scope["query_string"].decode("latin-1")
        await witness.handle(Client(self._protocol, await _body(receive), headers, query, receive, send))


async def _body(receive: Receive) -> bytes:
    chunks, size = [], 0
    while True:
        message = await receive()
        if message["type"] != "http.request":
            raise ClientDisconnect
        chunks.append(message["body"])
        size += len(message["body"])
        if size > LARGEST_BODY:
            raise Refusal(f"The body is larger than {LARGEST_BODY // 2**20} MiB.", status=413)
        if not message.get("more_body"):
            return b"".join(chunks)


def _json(body: bytes, status: int = 200) -> Response:
    return Response(body, status, media_type="application/json")


async def _error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Refusal(f"{error.detail}: {request.method} {request.url.path}", status=error.status_code)
    refusal = error if isinstance(error, Refusal) else Refusal("The request was cut short.")
    protocol = PROTOCOLS["messages" if "/v1/messages" in request.url.path else "chat"]
    return _json(protocol.render_error(refusal), refusal.status)
