"""A program's conversations, each with its cost and its verdict."""

from arena.findings.results import ArenaResults, dollars
from arena.findings.table import Subject, Table
from arena.util.text import one_line

_MOST_ROWS = 40
_COLUMNS = ["no.", "opens with", "turns", "requests", "prompt tokens", "completion", "cost", "verdict"]


def conversations_table(results: ArenaResults) -> list[Table]:
    if not (traffic := results.traffic):
        return []
    losses_first = sorted(traffic.conversations, key=lambda score: score.outcome == "passed")
    shown = sorted(losses_first[:_MOST_ROWS], key=lambda score: int(score.item))
    rows = [
        [
            score.item,
            one_line(traffic.conversation(score).opening, 40),
            str(len(traffic.conversation(score).turns)),
            f"{score.attempts:,}",
            f"{score.prompt_tokens:,}",
            f"{score.completion_tokens:,}",
            dollars([score.cost]),
            "not known" if score.outcome == "unknown" else score.outcome,
        ]
        for score in shown
    ]
    notes = [f"{score.item}: {one_line(score.cause)}" for score in shown if score.cause]
    if more := len(traffic.conversations) - len(shown):
        notes.append(f"{more:,} more are in the json format.")
    notes.append(
        "A verdict is read from the wire, which shows neither tool runs nor what the program printed."
    )
    subjects = [Subject(score.entry, score.item) for score in shown]
    return [Table("Conversations", _COLUMNS, rows, notes, row_subjects=subjects)]
