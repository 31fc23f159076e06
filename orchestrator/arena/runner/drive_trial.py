"""Takes one trial through its legs: a job, and after each pause a decision and another job."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from arena.errors import Interrupted
from arena.python_tools import ToolsDidNotLoad, fresh_tools
from arena.runtimes import Worker
from arena.runtimes.gateway_client import GatewayClient, GatewayError
from arena.scoring.timeouts import mistimed_waits
from arena.trials.trial import DENIAL, Trial
from arena_gateway.billing.budget import Payer
from arena_gateway.capture import Capture
from arena_gateway.spec import Live, Replay
from arena_worker.job import Result, Resume

MOST_PAUSES = 10
_MOST_TIMINGS = 3


@dataclass
class Evidence:
    legs: list[Result]
    capture: Capture = field(default_factory=Capture)
    seconds: float = 0.0


TrialRunner = Callable[[Trial, GatewayClient, Worker], Awaitable[Evidence]]


async def run_trial(
    trial: Trial,
    gateway: GatewayClient,
    worker: Worker,
    source: Live | Replay | None = None,
    payer: Payer | None = None,
) -> Evidence:
    """Where only the clock says that a timeout was missed, tries again: a busy machine may be the cause."""
    controls = trial.task.controls
    assert controls.timeout and controls.deadline
    for _ in range(1 if isinstance(source, Live) else _MOST_TIMINGS):
        try:
            async with fresh_tools(trial.task.function_urls) as process:
                evidence = await _run_once(trial, gateway, worker, source, payer, process)
        except ToolsDidNotLoad as error:
            return Evidence([Result("harness_error", error=str(error))])
        if not mistimed_waits(evidence.capture.exchanges, controls.timeout, controls.deadline):
            break
        await worker.start()
    return evidence


async def _run_once(
    trial: Trial,
    gateway: GatewayClient,
    worker: Worker,
    source: Live | Replay | None,
    payer: Payer | None,
    process: str,
) -> Evidence:
    spec, urls = trial.spec(source), trial.task.function_urls
    spec.remote_tools = {name: gateway.reachable(url) + process for name, url in urls.items()}
    token = await gateway.open_trial(spec)
    async with gateway.paying(token, payer) if payer else contextlib.nullcontext():
        try:
            legs = await _run_legs(trial, gateway, worker, token)
        except Interrupted:
            with contextlib.suppress(GatewayError):  # so that a lost worker's calls stop
                await gateway.close_trial(token)
            raise
        return Evidence(legs, await gateway.close_trial(token), sum(leg.seconds for leg in legs))


async def _run_legs(trial: Trial, gateway: GatewayClient, worker: Worker, token: str) -> list[Result]:
    item, job = trial.task.item, trial.job(gateway.trial_url(token))
    legs = [await worker.run(job)]
    while len(legs) <= MOST_PAUSES:
        last = legs[-1]
        if last.status == "paused":
            prefix = trial.declaration.tool_prefix
            approved = {call.id: item.approves(call.tool.removeprefix(prefix)) for call in last.pending}
            kill_after = item.kill_after if len(legs) == 1 else None
            job = replace(job, resume=Resume(last.state, approved, DENIAL), kill_after=kill_after)
        elif last.status == "crashed" and job.kill_after:
            job = replace(job, kill_after=None)  # the same decision again, as a queue would deliver it
        else:
            break
        await gateway.begin_leg(token)
        await worker.start()
        legs.append(await worker.run(replace(job, files=last.files)))
    return legs
