"""Takes one trial through its legs: a job, and after each pause a decision and another job."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from arena.gateway_client import GatewayClient, GatewayError
from arena.interruptions import Interrupted
from arena.runtimes import Worker
from arena.trials import Trial
from arena_gateway.capture import Capture
from arena_gateway.spec import Live, Replay
from arena_worker.job import Result, Resume

MOST_PAUSES = 10
DENIAL = "The request was denied by the person who reviewed it."


@dataclass
class Evidence:
    legs: list[Result]
    capture: Capture = field(default_factory=Capture)
    seconds: float = 0.0


TrialRunner = Callable[[Trial, GatewayClient, Worker], Awaitable[Evidence]]


async def run_trial(
    trial: Trial, gateway: GatewayClient, worker: Worker, source: Live | Replay | None = None
) -> Evidence:
    token = await gateway.open_trial(trial.spec(source))
    try:
        legs = await _run_legs(trial, gateway, worker, token)
    except Interrupted:
        with contextlib.suppress(GatewayError):  # so that a lost worker's calls stop
            await gateway.close_trial(token)
        raise
    return Evidence(legs, await gateway.close_trial(token), sum(leg.seconds for leg in legs))


async def _run_legs(trial: Trial, gateway: GatewayClient, worker: Worker, token: str) -> list[Result]:
    job = trial.job(gateway.trial_url(token))
    legs = [await worker.run(job)]
    while (pause := legs[-1]).status == "paused" and len(legs) <= MOST_PAUSES:
        await gateway.begin_leg(token)
        await worker.start()
        approved = {call.id: trial.task.item.decision == "approve" for call in pause.pending}
        legs.append(
            await worker.run(replace(job, resume=Resume(pause.state, approved, DENIAL), files=pause.files))
        )
    return legs
