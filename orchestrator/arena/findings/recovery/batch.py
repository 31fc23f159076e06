"""What the model hears when it makes several calls at once, and one may be broken."""

from dataclasses import dataclass

from arena.findings.results import ArenaResults, counted, tally
from arena.findings.table import Table
from arena.records import Entry, Score
from arena.scoring.losses import feedback

_HEARD = {(True, True): "both", (True, False): "good only", (False, True): "error only"}


@dataclass(frozen=True)
class BatchResult:
    entry: Entry
    item: str
    heard: str  # both, good only, error only, one only, neither, raises, or else the trial's outcome
    accepted: bool  # the broken call ran all the same


def batch_results(results: ArenaResults) -> list[BatchResult]:
    return [
        BatchResult(
            score.entry,
            score.item,
            _heard(results, score),
            any(note.startswith("accepted") for note in score.notes),
        )
        for scores in results.by_entry.values()
        for score in counted(scores)
    ]


def _heard(results: ArenaResults, score: Score) -> str:
    transcript = results.transcript(score)
    replies = [request.exchange.reply for request in transcript.requests]
    at = next((index for index, reply in enumerate(replies) if reply and len(reply.calls) > 1), None)
    if at is None or not (batch := replies[at]):
        return score.outcome
    if at == len(replies) - 1 and score.outcome == "raised":
        return "raises"
    unheard = feedback.audit(transcript).unheard
    good, broken = ([c not in unheard for c in batch.calls if bool(c.fault) is bad] for bad in (False, True))
    if not broken:
        return "both" if all(good) else "one only" if any(good) else "neither"
    return _HEARD.get((all(good), all(broken)), "neither")


def batch_table(results: ArenaResults) -> list[Table]:
    found, items, rows = batch_results(results), results.items, []
    for entry in results.supported:
        own = [result for result in found if result.entry == entry]
        cells = [tally(r.heard + "*" * r.accepted for r in own if r.item == item.id) for item in items]
        rows.append([results.labels[entry], *cells])
    notes = ["both: the good call's result, and what became of the other call."]
    if any(result.accepted for result in found):
        notes.append("* The broken call was accepted and ran.")
    columns = ["framework", *(item.id for item in items)]
    return [Table(f"{results.arena.name}: what the model hears", columns, rows, notes)]
