"""The control API, by which an orchestrator opens and closes trials. Bodies are MessagePack."""

import asyncio
import secrets
from collections.abc import AsyncIterator

import msgspec
import regex
from fastapi import Request, Response
from starlette.responses import StreamingResponse
from starlette.routing import Route

from arena_gateway.billing.budget import Cap, RemotePayer
from arena_gateway.conversation import ApiError
from arena_gateway.cpu_limit import TooSlow
from arena_gateway.scripted.model import ScriptedModel
from arena_gateway.server.trial_session import TrialSession
from arena_gateway.sources import Source
from arena_gateway.sources.live import LiveSource
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Live, Replay, TrialSpec

_verdict: msgspec.msgpack.Decoder[Cap | None] = msgspec.msgpack.Decoder(Cap | None)


def control_routes(
    trials: dict[str, TrialSession], providers: ProviderConnections, secret: str
) -> list[Route]:
    expiries: dict[str, asyncio.TimerHandle] = {}
    payers: dict[str, RemotePayer] = {}

    def authorise(request: Request) -> None:
        offered = request.headers.get("authorization", "")
        if not secrets.compare_digest(offered.encode(), f"Bearer {secret}".encode()):
            raise ApiError("The control API needs its secret.", status=401)

    def token_of(request: Request) -> str:
        authorise(request)
        token: str = request.path_params["token"]
        if token not in trials:
            raise ApiError("No such trial is open.", status=404)
        return token

    def forget(token: str) -> TrialSession:
        expiries.pop(token).cancel()
        del payers[token]
        return trials.pop(token)

    async def open_trial(request: Request) -> Response:
        authorise(request)
        payer = RemotePayer()
        try:
            spec = msgspec.msgpack.decode(await request.body(), type=TrialSpec)
            source = _source_for(spec, providers, payer)
        except (
            msgspec.DecodeError,
            UnicodeDecodeError,
            RecursionError,
            OverflowError,
            regex.error,
            TooSlow,
        ) as error:
            raise ApiError(f"Not a trial: {error}") from None
        token = secrets.token_urlsafe(18)
        trials[token], payers[token] = TrialSession(spec, source, providers), payer
        # A killed orchestrator closes nothing, and a live trial holds a key.
        expiries[token] = asyncio.get_running_loop().call_later(spec.lifetime, forget, token)
        return Response(token, media_type="text/plain")

    async def begin_leg(request: Request) -> Response:
        trials[token_of(request)].leg += 1
        return Response()

    async def follow_claims(request: Request) -> Response:
        """A line of JSON for each claim and settlement, until the trial is closed."""
        events = payers[token_of(request)].events

        async def lines() -> AsyncIterator[bytes]:
            while event := await events.get():
                yield msgspec.json.encode(event) + b"\n"

        return StreamingResponse(lines())

    async def answer_claim(request: Request) -> Response:
        payer = payers[token_of(request)]
        try:
            payer.answer(request.path_params["claim"], _verdict.decode(await request.body()))
        except msgspec.DecodeError as error:
            raise ApiError(f"Not a verdict: {error}") from None
        return Response()

    async def close_trial(request: Request) -> Response:
        payer = payers[token_of(request)]
        capture = await forget(token_of(request)).close()
        payer.events.put_nowait(None)
        for run in capture.tool_runs:
            run.arguments = {name: _packable(value) for name, value in run.arguments.items()}
        return Response(msgspec.msgpack.encode(capture), media_type="application/msgpack")

    return [
        Route("/control/trials", open_trial, methods=["POST"]),
        Route("/control/trials/{token}/legs", begin_leg, methods=["POST"]),
        Route("/control/trials/{token}/claims", follow_claims),
        Route("/control/trials/{token}/claims/{claim}", answer_claim, methods=["POST"]),
        Route("/control/trials/{token}", close_trial, methods=["DELETE"]),
    ]


def _packable(value: object) -> object:
    """MessagePack has no integers past 64 bits, so a value that holds one goes as JSON."""
    try:
        return msgspec.Raw(msgspec.msgpack.encode(value))
    except OverflowError:
        return msgspec.msgpack.Ext(0, msgspec.json.encode(value))


def _source_for(spec: TrialSpec, providers: ProviderConnections, payer: RemotePayer) -> Source:
    match spec.source:
        case Live() as live:
            return LiveSource(live, providers, payer, ScriptedModel(spec))
        case Replay() as replay:
            return ReplaySource(replay)
        case _:
            return MockSource(ScriptedModel(spec))
