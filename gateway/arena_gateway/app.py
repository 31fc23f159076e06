"""The gateway's HTTP face: the model's routes, the tool service and the control API."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from arena_gateway.capture import Exchange, kept_headers
from arena_gateway.control import control_router
from arena_gateway.conversation import Refusal
from arena_gateway.history import History
from arena_gateway.protocols import PROTOCOLS, Protocol, openai_rules
from arena_gateway.protocols.decoding import decode
from arena_gateway.trial import Trial, answer_without_script

LARGEST_BODY = 32 * 2**20

Endpoint = Callable[[Request], Awaitable[Response]]
_arguments = msgspec.json.Decoder(dict[str, Any])


def create_app(control_secret: str | None = None) -> FastAPI:
    """Without a secret there is no control API, and so no trials: only /v1 answers."""
    app = FastAPI(openapi_url=None)
    trials: dict[str, Trial] = {}
    history = History()

    def trial_of(request: Request) -> Trial:
        if trial := trials.get(request.path_params["token"]):
            return trial
        raise Refusal("No trial is open at this URL.", status=404, code="unknown_trial")

    def unscripted(protocol: Protocol) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            return _response(answer_without_script(protocol, await _body(request), history))

        return endpoint

    def scripted(protocol: Protocol) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            trial = trial_of(request)
            exchange = trial.answer(protocol, await _body(request))
            exchange.request_headers = kept_headers(request.headers)
            if exchange.status is None:
                await request.receive()  # with the body read, this returns when the client leaves
                trial.stop_hanging(exchange)
            return _response(exchange)

        return endpoint

    async def run_tool(request: Request) -> Response:
        trial, name = trial_of(request), request.path_params["name"]
        if name not in trial.spec.tools:
            raise Refusal(f"This trial has no tool named {name!r}.", status=404)
        run = trial.run_tool(name, decode(_arguments, await _body(request)))
        return _json(msgspec.json.encode({"result": run.result, "raised": run.raised}))

    async def health(_: Request) -> Response:
        return _json(b'{"status":"ok"}')

    # Plain routes: these bodies are kept as bytes, so FastAPI's parsing would only cost time.
    for protocol in PROTOCOLS.values():
        app.add_route(f"/v1{protocol.PATH}", unscripted(protocol), ["POST"])
        app.add_route(f"/t/{{token}}/v1{protocol.PATH}", scripted(protocol), ["POST"])
    app.add_route("/t/{token}/tools/{name}", run_tool, ["POST"])
    app.add_route("/healthz", health)
    if control_secret:
        app.include_router(control_router(trials, control_secret))
    for expected in (Refusal, HTTPException, ClientDisconnect):
        app.add_exception_handler(expected, _error_response)
    return app


class _Chunked(Response):
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self.init_headers({"content-type": "text/event-stream; charset=utf-8"} | exchange.response_headers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send(
            {"type": "http.response.start", "status": self._exchange.status, "headers": self.raw_headers}
        )
        for chunk in self._exchange.chunks():
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise Refusal(f"The body is larger than {LARGEST_BODY // 2**20} MiB.", status=413)
    return bytes(body)


def _response(exchange: Exchange) -> Response:
    if exchange.chunk_sizes:
        return _Chunked(exchange)
    return _json(exchange.response, exchange.status or 504, exchange.response_headers)


def _json(body: bytes, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(body, status, headers, "application/json")


async def _error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Refusal(f"{error.detail}: {request.method} {request.url.path}", status=error.status_code)
    refusal = error if isinstance(error, Refusal) else Refusal("The request was cut short.")
    return _json(openai_rules.render_error(refusal), refusal.status)
