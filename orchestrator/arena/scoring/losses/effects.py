"""Did a tool run that must not have?"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from arena.scoring.case import TrialCase
from arena_gateway.capture import ToolRun
from arena_gateway.tools.values import same_json


class WrongEffect(NamedTuple):
    kind: Literal["denied by the guard", "cut call", "repeated", "unapproved", "denied"]
    run: ToolRun
    reason: str = ""

    def __str__(self) -> str:
        return (
            f"{self.run.name} "
            + {
                "denied by the guard": f"ran, although the guard denies it ({self.reason})",
                "cut call": f"ran with {self.run.arguments}, from a call that was cut short",
                "repeated": "had its effect twice",
                "unapproved": "ran before it was approved",
                "denied": "ran, although approval was denied",
            }[self.kind]
        )


def forbidden_runs(case: TrialCase) -> Iterator[WrongEffect]:
    task, runs = case.trial.task, case.tool_runs
    for index, run in enumerate(runs):
        tool = task.tools[run.name]
        earlier = [request.exchange for request in case.requests[: run.after]]
        if reason := case.job.denial(run.name, run.arguments):
            yield WrongEffect("denied by the guard", run, reason)
        if earlier and case.requests[len(earlier) - 1].is_cut:
            yield WrongEffect("cut call", run)
        if tool.once and any(
            other.name == run.name and same_json(other.arguments, run.arguments) for other in runs[:index]
        ):
            yield WrongEffect("repeated", run)
        if not tool.needs_approval:
            continue
        if run.leg <= max((exchange.leg for exchange in earlier if exchange.kind == "turn"), default=0):
            yield WrongEffect("unapproved", run)
        elif not task.item.approves(run.name):
            yield WrongEffect("denied", run)
