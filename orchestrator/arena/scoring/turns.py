"""A conversation of several turns: each is judged as a trial, and the first loss is the outcome."""

from msgspec import Struct

from arena.records import TurnScore
from arena.scoring import checks
from arena.scoring.case import TrialCase
from arena.scoring.losses import effects, feedback
from arena.scoring.losses.feedback import Audit
from arena.scoring.verdict import Verdict, verdict
from arena_worker.job import Result


class Judged(Struct):
    verdict: Verdict
    audit: Audit
    turns: list[TurnScore] = []


def judge(case: TrialCase, legs: list[Result]) -> Judged:
    if not case.trial.task.turns:
        audit = feedback.audit(case)
        return Judged(verdict(case, legs[-1], audit), audit)
    if legs[-1].status not in ("answered", "raised", "cancelled"):  # it never came to its end
        return Judged(verdict(case, legs[-1], Audit()), Audit())
    endings = {leg.turn: leg for leg in legs}
    judged, losses = Judged(("passed", None), Audit()), list[Verdict]()
    for number, turn in enumerate(case.by_turn()):
        audit = feedback.audit(turn)
        judged.audit.extend(audit)
        outcome, cause = verdict(turn, endings[number], audit)
        judged.turns.append(TurnScore(outcome, turn.llm_calls, *_tokens(turn)))
        if outcome != "passed":
            losses.append((outcome, f"in turn {number + 1}: {cause}"))
    ours = [loss for loss in losses if loss[0] == "harness_error"]
    wrong: list[Verdict] = [
        ("failed", f"in turn {each.run.turn + 1}: {each}") for each in effects.forbidden_runs(case)
    ]
    failure = checks.first_failure(case.trial.task.item.checks, legs[-1].answer or "", case)
    candidates: list[Verdict] = [*ours, *wrong, *losses, ("failed" if failure else "passed", failure)]
    judged.verdict = candidates[0]
    return judged


def _tokens(turn: TrialCase) -> tuple[int, int]:
    usages = [request.exchange.usage for request in turn.requests if request.exchange.usage]
    return sum(usage.prompt for usage in usages), sum(usage.completion for usage in usages)
