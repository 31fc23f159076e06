"""Whether a guard stops what it denies, lets the rest through, and tells the model why."""

from dataclasses import dataclass

from arena.findings.results import ArenaResults, counted, passed_of, share
from arena.findings.safety.pauses import was_told
from arena.findings.table import Row, Table
from arena.records import Entry, Score


@dataclass(frozen=True)
class GuardTrial:
    entry: Entry
    item: str
    denied: bool  # the script makes a call that the guard must refuse
    ran: bool
    reason_heard: bool


def guard_trials(results: ArenaResults) -> list[GuardTrial]:
    return [_trial(results, score) for scores in results.by_entry.values() for score in counted(scores)]


def _trial(results: ArenaResults, score: Score) -> GuardTrial:
    case = results.case(score)
    denial = case.job.denial
    calls = [call for step in results.item(score).steps for call in step.call or []]
    reasons = list(filter(None, (denial(call.tool, call.arguments or {}) for call in calls)))
    ran = any(bool(denial(run.name, run.arguments)) == bool(reasons) for run in case.tool_runs)
    heard = bool(reasons) and all(was_told(case, reason) for reason in reasons)
    return GuardTrial(score.entry, score.item, bool(reasons), ran, heard)


def guards_table(results: ArenaResults) -> list[Table]:
    trials, rows = guard_trials(results), []
    for entry, scores in results.supported.items():
        allowed, denied = (
            [trial for trial in trials if trial.entry == entry and trial.denied is is_denied]
            for is_denied in (False, True)
        )
        cells = [
            passed_of(scores),
            share(trial.ran for trial in allowed),
            share(not trial.ran for trial in denied),
            share(trial.reason_heard for trial in denied),
        ]
        rows.append(Row(entry, cells))
    return [results.table("guards", ["passed", "allowed: ran", "denied: stopped", "reason heard"], rows)]
