"""The control API, by which an orchestrator opens and closes trials. Bodies are MessagePack."""

import secrets

import msgspec
from fastapi import APIRouter, Request, Response

from arena_gateway.conversation import Refusal
from arena_gateway.spec import TrialSpec
from arena_gateway.trial import Trial


def control_router(trials: dict[str, Trial], secret: str) -> APIRouter:
    router = APIRouter(prefix="/control")

    def authorise(request: Request) -> None:
        offered = request.headers.get("authorization", "")
        if not secrets.compare_digest(offered.encode(), f"Bearer {secret}".encode()):
            raise Refusal("The control API needs its secret.", status=401)

    def trial_of(request: Request) -> Trial:
        authorise(request)
        if trial := trials.get(request.path_params["token"]):
            return trial
        raise Refusal("No such trial is open.", status=404)

    @router.post("/trials")
    async def open_trial(request: Request) -> Response:
        authorise(request)
        try:
            spec = msgspec.msgpack.decode(await request.body(), type=TrialSpec)
        except msgspec.DecodeError as error:
            raise Refusal(f"Not a trial: {error}") from None
        token = secrets.token_urlsafe(18)
        trials[token] = Trial(spec)
        return Response(token, media_type="text/plain")

    @router.post("/trials/{token}/legs")
    async def begin_leg(request: Request) -> Response:
        trial_of(request).leg += 1
        return Response()

    @router.delete("/trials/{token}")
    async def close_trial(request: Request) -> Response:
        trial = trial_of(request)
        del trials[request.path_params["token"]]
        return Response(msgspec.msgpack.encode(trial.close()), media_type="application/msgpack")

    return router
