"""Takes one trial through its legs: a job, and after each pause a decision and another job."""

import time
from dataclasses import dataclass, field, replace

from arena.gateway_client import GatewayClient
from arena.plan import Trial
from arena.runtimes import Worker
from arena_gateway.capture import Capture
from arena_worker.job import Result, Resume

MOST_PAUSES = 10
DENIAL = "The request was denied by the person who reviewed it."


@dataclass
class Evidence:
    legs: list[Result]
    capture: Capture = field(default_factory=Capture)
    seconds: float = 0.0


async def run_trial(trial: Trial, gateway: GatewayClient, worker: Worker) -> Evidence:
    token = await gateway.open_trial(trial.spec())
    job = trial.job(gateway.trial_url(token))
    evidence = Evidence([])
    while True:
        started = time.perf_counter()
        result = await worker.run(job)
        evidence.seconds += time.perf_counter() - started
        evidence.legs.append(result)
        if result.status != "paused" or len(evidence.legs) > MOST_PAUSES:
            break
        await gateway.begin_leg(token)
        await worker.start()
        approved = {call.id: trial.task.item.decision == "approve" for call in result.pending}
        job = replace(job, resume=Resume(result.state, approved, DENIAL), files=result.files)
    evidence.capture = await gateway.close_trial(token)
    return evidence
