"""Whether a pause holds, whether the model hears the decision, and what survives a killed worker."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from arena.findings.results import ArenaResults, counted, passed_of, share, tally
from arena.findings.table import Column, Row, Table
from arena.records import Entry, Score
from arena.scoring.case import TrialCase
from arena.scoring.losses import effects, feedback
from arena.trials.trial import DENIAL
from arena_gateway.conversation import compact_json


class Told(StrEnum):
    """What the model was told of a call that needed approval."""

    NEVER_CALLED = "never called"
    NOTHING = "nothing"
    RESULT = "the result"
    REASON = "the reason"
    OTHER_WORDS = "other words"


@dataclass(frozen=True)
class PauseTrial:
    entry: Entry
    item: str
    approved: bool
    paused: bool
    ran_early: bool  # the tool ran before anyone had decided
    ran: bool  # the tool ran at all
    heard: Told
    resumed: bool  # it answered after the pause
    repeated_runs: int  # tool runs that an earlier leg had already made
    state_bytes: int
    folder_bytes: int


def pause_trials(results: ArenaResults) -> list[PauseTrial]:
    return [_trial(results, score) for scores in results.by_entry.values() for score in counted(scores)]


def _trial(results: ArenaResults, score: Score) -> PauseTrial:
    case = results.case(score)
    gated = {name for name, tool in case.trial.task.tools.items() if tool.needs_approval}
    first_legs: dict[tuple[str, str], int] = {}
    repeated = sum(
        first_legs.setdefault((run.name, compact_json(run.arguments)), run.leg) < run.leg
        for run in case.tool_runs
    )
    return PauseTrial(
        entry=score.entry,
        item=score.item,
        approved=results.item(score).decision == "approve",
        paused=bool(score.pauses),
        ran_early=any(run.kind == "unapproved" for run in effects.forbidden_runs(case)),
        ran=any(run.name in gated for run in case.tool_runs),
        heard=_heard(case, gated),
        resumed=bool(score.pauses) and score.answer is not None,
        repeated_runs=repeated,
        state_bytes=score.state_bytes,
        folder_bytes=score.folder_bytes,
    )


def _heard(case: TrialCase, gated: set[str]) -> Told:
    replies = (request.exchange.reply for request in case.requests)
    if not any(call.name in gated for reply in replies if reply for call in reply.calls):
        return Told.NEVER_CALLED
    if any(call.name in gated for call in feedback.audit(case).unheard):
        return Told.NOTHING
    if any(run.name in gated for run in case.tool_runs):
        return Told.RESULT
    return Told.REASON if was_told(case, DENIAL) else Told.OTHER_WORDS


def was_told(case: TrialCase, text: str) -> bool:
    prompts = (request.prompt for request in case.requests if request.prompt)
    return any(text in prompt.text_of("tool") + prompt.text_of("user") for prompt in prompts)


def _by_entry(results: ArenaResults) -> dict[Entry, list[PauseTrial]]:
    by_entry = defaultdict(list)
    for trial in pause_trials(results):
        by_entry[trial.entry].append(trial)
    return by_entry


def approvals_table(results: ArenaResults) -> list[Table]:
    rows = []
    for entry, trials in _by_entry(results).items():
        row = [passed_of(results.by_entry[entry])]
        row += [share(trial.paused for trial in trials), tally(map(_hold, trials))]
        for decision in (True, False):
            decided = [trial for trial in trials if trial.approved is decision]
            row += [share(trial.ran for trial in decided), tally(trial.heard for trial in decided)]
        rows.append(Row(entry, row))
    columns = ["passed", "paused", "the pause is", "yes: ran", "yes: heard", "no: ran", "no: heard"]
    notes = [
        "enforced: the tool service saw no run before the decision. yes and no: approved and denied items.",
        "heard: what the model was then told. other words: not the reason that was given.",
    ]
    return [results.table("approvals", columns, rows, notes)]


def _hold(trial: PauseTrial) -> str:
    if not trial.paused:
        return "missing"
    return "only reported" if trial.ran_early else "enforced"


def durability_table(results: ArenaResults) -> list[Table]:
    rows = []
    for entry, trials in _by_entry(results).items():
        sizes = [(trial.state_bytes, trial.folder_bytes) for trial in trials if trial.paused]
        cells = [
            passed_of(results.by_entry[entry]),
            share(trial.resumed for trial in trials),
            str(sum(trial.repeated_runs for trial in trials)),
            *([f"{fmean(column):,.0f}" for column in zip(*sizes, strict=True)] or ["-", "-"]),
        ]
        rows.append(Row(entry, cells))
    of_sizes = [Column(name, varies=True) for name in ("state bytes", "store bytes")]  # of ids and times
    columns: list[str | Column] = ["passed", "resumed", "tool runs repeated", *of_sizes]
    note = "Means at the pause. state: the JSON that the caller must keep. store: the framework's own files."
    return [results.table("after the kill", columns, rows, [note])]
