"""Takes one trial through its legs: a job, and another after each pause or restart."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from arena.arenas.format.model import Item
from arena.errors import Interrupted
from arena.python_tools import ToolsDidNotLoad, fresh_tools
from arena.runtimes import Worker
from arena.runtimes.gateway_client import GatewayClient, GatewayError
from arena.scoring.timeouts import mistimed_waits
from arena.trials.trial import DENIAL, Trial
from arena_gateway.billing.budget import Payer
from arena_gateway.capture import Capture
from arena_gateway.spec import Live, Replay
from arena_worker.job import Job, Result, Resume, Turn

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
    """A result for each turn, and for each pause within one."""
    item, first = trial.task.item, trial.job(gateway.trial_url(token))
    job: Job | None = _from_turn(first, item, 0)
    legs: list[Result] = []
    while job:
        if legs:
            await gateway.begin_leg(token)
            await worker.start()
        result = await worker.run(replace(job, files=legs[-1].files if legs else {}))
        legs += [*result.earlier, replace(result, earlier=[])]
        if result.status == "paused" and sum(leg.turn == result.turn for leg in legs) <= MOST_PAUSES:
            job = replace(
                _from_turn(first, item, result.turn),
                resume=_decision(trial, result),
                kill_after=item.kill_after if len(legs) == 1 else None,
            )
        elif result.status == "crashed" and job.kill_after:
            job = replace(job, kill_after=None)  # the same decision again, as a queue would deliver it
        elif job.restarts and result.status in ("answered", "raised", "cancelled"):
            job = _from_turn(first, item, result.turn + 1)
        else:
            job = None
    return legs


def _from_turn(job: Job, item: Item, start: int) -> Job:
    """With the turns up to the next restart, which share one process."""
    if not item.turns:
        return job
    restarts = (number for number, turn in enumerate(item.turns) if turn.restart and number > start)
    end = next(restarts, len(item.turns))
    turns = [
        Turn(number, turn.input, turn.conversation, turn.is_cancelled, turn.with_previous)
        for number, turn in enumerate(item.turns[start:end], start)
    ]
    return replace(job, turns=turns, restarts=end < len(item.turns), deadline=job.deadline * len(turns))


def _decision(trial: Trial, pause: Result) -> Resume:
    item = trial.task.of_turn(pause.turn).item
    return Resume(
        pause.state,
        {call.id: item.approves(trial.declared_name(call.tool)) for call in pause.pending},
        DENIAL,
    )
