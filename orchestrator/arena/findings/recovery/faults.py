"""Which entry lost which item, and why."""

from collections import defaultdict
from typing import get_args

from arena.findings.results import ArenaResults, passed, passed_of, sole
from arena.findings.table import Column, Row, Subject, Table, item_column
from arena.records import Entry, Outcome, Score
from arena.util.text import one_line

_MARKS: dict[Outcome, tuple[str, str]] = {
    "passed": ("P", "passed"),
    "failed": ("F", "failed a check"),
    "flagged": ("M", "returned a cut or empty answer, and marked it"),
    "slow": ("W", "still waiting at the deadline"),
    "silent": ("S", "silent loss"),
    "raised": ("R", "raised"),
    "timed_out": ("T", "timed out"),
    "crashed": ("C", "crashed"),
    "harness_error": ("!", "harness error, not counted"),
    "unsupported": ("-", "unsupported, not counted"),
}
_ACCEPTED = ("P*", "passed, but the faulty call was accepted and ran")
_MOST_LOSSES = 60
_MOST_NAMED_ITEMS = 4


def matrix(results: ArenaResults) -> list[Table]:
    items, rows = results.items, []
    legend: dict[str, str] = {}
    for entry, scores in results.supported.items():
        by_item = defaultdict(list)
        for score in results.by_entry[entry]:
            by_item[score.item].append(score)
        marks = [_mark(by_item[item.id]) if item.id in by_item else (" ", "not run") for item in items]
        legend.update(marks)
        extra = sum(max(0, score.llm_calls - score.scripted_calls) for score in passed(scores))
        rows.append(Row(entry, [*(mark for mark, _ in marks), passed_of(scores), str(extra)]))
    numbered = [item_column(item.id, str(number)) for number, item in enumerate(items, 1)]
    notes = [
        "; ".join(f"{mark} {meaning}" for mark, meaning in sorted(legend.items())) + ".",
        "Extra calls are those beyond the script's, in passed trials.",
    ]
    shown = items if rows else []
    key = Table(
        f"{results.arena.name}: items",
        ["column", "item", "what happens"],
        [[str(number), item.id, item.title or ""] for number, item in enumerate(shown, 1)],
        row_subjects=[Subject(item=item.id) for item in shown],
    )
    return [results.table("outcomes", [*numbered, "passed", "extra calls"], rows, notes), key]


def _mark(repeats: list[Score]) -> tuple[str, str]:
    worst = min(repeats, key=lambda score: get_args(Outcome).index(score.outcome))
    accepted = any(score.accepted_faulty_call for score in repeats)
    return _ACCEPTED if worst.outcome == "passed" and accepted else _MARKS[worst.outcome]


def losses(results: ArenaResults) -> list[Table]:
    grouped: defaultdict[tuple[Entry, Outcome, str], dict[str, None]] = defaultdict(dict)
    for entry, scores in results.supported.items():
        for score in scores:
            if score.outcome != "passed":
                grouped[entry, score.outcome, one_line(score.cause or "")][score.item] = None
    rows = [
        Row(entry, [_some(list(items)), outcome, cause], sole(items))
        for (entry, outcome, cause), items in grouped.items()
    ]
    left_out = len(rows) - _MOST_LOSSES
    notes = [f"{left_out} more are in the json and csv reports."] if left_out > 0 else []
    columns: list[str | Column] = ["item", "outcome", Column("cause", varies=True)]  # it may hold an id
    return [results.table("causes", columns, rows[:_MOST_LOSSES], notes)] if rows else []


def unsupported(results: ArenaResults) -> list[Table]:
    """What was not supported, with one row for each reason, since entries share them."""
    grouped: defaultdict[tuple[tuple[str, ...], str], list[Entry]] = defaultdict(list)
    for entry, scores in results.by_entry.items():
        by_reason: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for score in scores:
            if score.outcome == "unsupported":
                by_reason[one_line(score.cause or "")][score.item] = None
        for reason, own in by_reason.items():
            grouped[tuple(own), reason].append(entry)
    rows, subjects = [], []
    for (items, reason), entries in grouped.items():
        is_all = len(items) == len(results.items)
        rows.append([", ".join(map(results.label, entries)), "all" if is_all else _some(list(items)), reason])
        subjects.append(Subject(sole(entries), None if is_all else sole(items)))
    columns = ["framework", "items", "why"]
    return [Table(f"{results.arena.name}: unsupported", columns, rows, row_subjects=subjects)]


def _some(items: list[str]) -> str:
    rest = len(items) - _MOST_NAMED_ITEMS
    return ", ".join(items[:_MOST_NAMED_ITEMS]) + (f" and {rest} more" if rest > 0 else "")
