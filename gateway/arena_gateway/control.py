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

    @router.delete("/trials/{token}")
    async def close_trial(request: Request) -> Response:
        authorise(request)
        trial = trials.pop(request.path_params["token"], None)
        if trial is None:
            raise Refusal("No such trial is open.", status=404)
        return Response(msgspec.msgpack.encode(trial.close()), media_type="application/msgpack")

    return router
