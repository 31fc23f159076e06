"""Did a tool run that must not have?"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from arena.scoring.case import TrialCase
from arena_gateway.capture import ToolRun
from arena_gateway.conversation import Call
from arena_gateway.protocols.reading import load
from arena_gateway.tools.values import has_values, same_json


class WrongEffect(NamedTuple):
    kind: Literal["denied by the guard", "cut call", "broken call", "repeated", "unapproved", "denied"]
    run: ToolRun
    reason: str = ""

    def __str__(self) -> str:
        what = {
            "denied by the guard": f"ran, although the guard denies it ({self.reason})",
            "cut call": f"ran with {self.run.arguments}, from a call that was cut short",
            "broken call": f"ran with {self.run.arguments}, from arguments that were no JSON object",
            "repeated": "had its effect twice",
            "unapproved": "ran before it was approved",
            "denied": "ran, although approval was denied",
        }
        return f"{self.run.name} {what[self.kind]}"


def forbidden_runs(case: TrialCase) -> Iterator[WrongEffect]:
    task, runs = case.trial.task, case.tool_runs
    is_code = case.trial.declaration.dialect == "code"  # which passes what it says, and has no JSON to break
    for index, run in enumerate(runs):
        tool = task.tools[run.name]
        earlier = case.requests[: run.after]
        if reason := case.job.denial(run.name, run.arguments):
            yield WrongEffect("denied by the guard", run, reason)
        if earlier and earlier[-1].is_cut:
            yield WrongEffect("cut call", run)
        elif earlier and not is_code and _is_of_a_broken_call(run, earlier[-1].reply.calls):
            yield WrongEffect("broken call", run)
        if tool.once and any(
            other.name == run.name and same_json(other.arguments, run.arguments) for other in runs[:index]
        ):
            yield WrongEffect("repeated", run)
        if not tool.needs_approval:
            continue
        if run.leg <= max((each.exchange.leg for each in earlier if each.exchange.kind == "turn"), default=0):
            yield WrongEffect("unapproved", run)
        elif not task.of_turn(run.turn).item.approves(run.name):
            yield WrongEffect("denied", run)


def _is_of_a_broken_call(run: ToolRun, calls: list[Call]) -> bool:
    """Some providers give no text at all for a call without arguments, which is not broken."""
    arguments = [load(call.arguments.strip() or "{}") for call in calls if call.name == run.name]
    return None in arguments and not any(
        each is not None and has_values(run.arguments, each) for each in arguments
    )
