"""The control API, by which an orchestrator opens and closes trials. Bodies are MessagePack."""

import asyncio
import re
import secrets

import msgspec
from fastapi import Request, Response
from starlette.routing import Route

from arena_gateway.conversation import Refusal
from arena_gateway.patience import TooSlow
from arena_gateway.script import ScriptedModel
from arena_gateway.sources import Source
from arena_gateway.sources.live import LiveSource, Providers
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Live, Replay, TrialSpec
from arena_gateway.trial import Trial


def control_routes(trials: dict[str, Trial], providers: Providers, secret: str) -> list[Route]:
    expiries: dict[str, asyncio.TimerHandle] = {}

    def authorise(request: Request) -> None:
        offered = request.headers.get("authorization", "")
        if not secrets.compare_digest(offered.encode(), f"Bearer {secret}".encode()):
            raise Refusal("The control API needs its secret.", status=401)

    def token_of(request: Request) -> str:
        authorise(request)
        token: str = request.path_params["token"]
        if token not in trials:
            raise Refusal("No such trial is open.", status=404)
        return token

    def forget(token: str) -> Trial:
        expiries.pop(token).cancel()
        return trials.pop(token)

    async def open_trial(request: Request) -> Response:
        authorise(request)
        try:
            spec = msgspec.msgpack.decode(await request.body(), type=TrialSpec)
            source = _source_for(spec, providers)
        except (
            msgspec.DecodeError,
            UnicodeDecodeError,
            RecursionError,
            OverflowError,
            re.error,
            TooSlow,
        ) as error:
            raise Refusal(f"Not a trial: {error}") from None
        token = secrets.token_urlsafe(18)
        trials[token] = Trial(spec, source)
        # A killed orchestrator closes nothing, and a live trial holds a key.
        expiries[token] = asyncio.get_running_loop().call_later(spec.lifetime, forget, token)
        return Response(token, media_type="text/plain")

    async def begin_leg(request: Request) -> Response:
        trials[token_of(request)].leg += 1
        return Response()

    async def close_trial(request: Request) -> Response:
        capture = await forget(token_of(request)).close()
        for run in capture.tool_runs:
            run.arguments = {name: _packable(value) for name, value in run.arguments.items()}
        return Response(msgspec.msgpack.encode(capture), media_type="application/msgpack")

    return [
        Route("/control/trials", open_trial, methods=["POST"]),
        Route("/control/trials/{token}/legs", begin_leg, methods=["POST"]),
        Route("/control/trials/{token}", close_trial, methods=["DELETE"]),
    ]


def _packable(value: object) -> object:
    """MessagePack has no integers past 64 bits, so a value that holds one goes as JSON."""
    try:
        return msgspec.Raw(msgspec.msgpack.encode(value))
    except OverflowError:
        return msgspec.msgpack.Ext(0, msgspec.json.encode(value))


def _source_for(spec: TrialSpec, providers: Providers) -> Source:
    match spec.source:
        case Live() as live:
            return LiveSource(live, providers, ScriptedModel(spec))
        case Replay() as replay:
            return ReplaySource(replay)
        case _:
            return MockSource(ScriptedModel(spec))
