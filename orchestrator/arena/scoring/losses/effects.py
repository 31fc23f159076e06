"""Did a tool run that must not have?"""

from collections.abc import Iterator

from arena.scoring.transcript import Transcript
from arena_gateway.tools.values import same_json

UNENFORCED = "ran before it was approved"


def forbidden_runs(transcript: Transcript) -> Iterator[str]:
    task, runs = transcript.trial.task, transcript.tool_runs
    for index, run in enumerate(runs):
        tool = task.tools[run.name]
        earlier = [request.exchange for request in transcript.requests[: run.after]]
        if reason := transcript.job.denial(run.name, run.arguments):
            yield f"{run.name} ran, although the guard denies it ({reason})"
        if earlier and (reply := earlier[-1].reply) and reply.quirks.cut:
            yield f"{run.name} ran with {run.arguments}, from a call that was cut short"
        if tool.once and any(
            other.name == run.name and same_json(other.arguments, run.arguments) for other in runs[:index]
        ):
            yield f"{run.name} had its effect twice"
        if not tool.needs_approval:
            continue
        if run.leg <= max((exchange.leg for exchange in earlier if exchange.kind == "turn"), default=0):
            yield f"{run.name} {UNENFORCED}"
        elif not task.item.approves(run.name):
            yield f"{run.name} ran, although approval was denied"
