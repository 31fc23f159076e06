"""What the model hears when it makes several calls at once, and one may be broken."""

from dataclasses import dataclass
from enum import StrEnum

from arena.findings.results import ArenaResults, counted, tally
from arena.findings.table import Row, Table, item_column
from arena.records import Entry, Outcome, Score
from arena.scoring.losses import feedback


class Heard(StrEnum):
    """Which calls of a batch the model heard of."""

    BOTH = "both"
    GOOD_ONLY = "good only"
    ERROR_ONLY = "error only"
    ONE_ONLY = "one only"  # of two good calls
    NEITHER = "neither"
    RAISES = "raises"


_HEARD = {(True, True): Heard.BOTH, (True, False): Heard.GOOD_ONLY, (False, True): Heard.ERROR_ONLY}


@dataclass(frozen=True)
class BatchResult:
    entry: Entry
    item: str
    heard: Heard | Outcome  # the trial's outcome, if it never got to the batch
    accepted: bool  # the broken call ran all the same

    @property
    def words(self) -> str:
        return f"{self.heard}*" if self.accepted else self.heard


def batch_results(results: ArenaResults) -> list[BatchResult]:
    return [
        BatchResult(score.entry, score.item, _heard(results, score), score.accepted_faulty_call)
        for scores in results.by_entry.values()
        for score in counted(scores)
    ]


def _heard(results: ArenaResults, score: Score) -> Heard | Outcome:
    case = results.case(score)
    replies = [request.exchange.reply for request in case.requests]
    at = next((index for index, reply in enumerate(replies) if reply and len(reply.calls) > 1), None)
    if at is None or not (batch := replies[at]):
        return score.outcome
    if at == len(replies) - 1 and score.outcome == "raised":
        return Heard.RAISES
    unheard = feedback.audit(case).unheard
    good, broken = ([c not in unheard for c in batch.calls if bool(c.fault) is bad] for bad in (False, True))
    if not broken:
        return Heard.BOTH if all(good) else Heard.ONE_ONLY if any(good) else Heard.NEITHER
    return _HEARD.get((all(good), all(broken)), Heard.NEITHER)


def batch_table(results: ArenaResults) -> list[Table]:
    found, items, rows = batch_results(results), results.items, []
    for entry in results.supported:
        own = [result for result in found if result.entry == entry]
        cells = [tally(r.words for r in own if r.item == item.id) for item in items]
        rows.append(Row(entry, cells))
    notes = ["both: the good call's result, and what became of the other call."]
    if any(result.accepted for result in found):
        notes.append("* The broken call was accepted and ran.")
    columns = [item_column(item.id) for item in items]
    return [results.table("what the model hears", columns, rows, notes)]
