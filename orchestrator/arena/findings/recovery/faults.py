"""Which entry lost which item, and why."""

from collections import defaultdict
from typing import get_args

from arena.findings.results import ArenaResults, passed, passed_of
from arena.findings.table import Table
from arena.records import Outcome, Score
from arena.util.text import one_line

_MARKS: dict[Outcome, tuple[str, str]] = {
    "passed": ("P", "passed"),
    "failed": ("F", "failed a check"),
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
        rows.append([results.labels[entry], *(mark for mark, _ in marks), passed_of(scores), str(extra)])
    columns = ["framework", *(str(number) for number in range(1, len(items) + 1)), "passed", "extra calls"]
    notes = [
        "; ".join(f"{mark} {meaning}" for mark, meaning in sorted(legend.items())) + ".",
        "Extra calls are those beyond the script's, in passed trials.",
    ]
    key = [[str(number), item.id, item.title or ""] for number, item in enumerate(items, 1) if rows]
    return [
        Table(f"{results.arena.name}: outcomes", columns, rows, notes),
        Table(f"{results.arena.name}: items", ["column", "item", "what happens"], key),
    ]


def _mark(repeats: list[Score]) -> tuple[str, str]:
    worst = min(repeats, key=lambda score: get_args(Outcome).index(score.outcome))
    accepted = any(note.startswith("accepted") for score in repeats for note in score.notes)
    return _ACCEPTED if worst.outcome == "passed" and accepted else _MARKS[worst.outcome]


def losses(results: ArenaResults) -> list[Table]:
    grouped: defaultdict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    for entry, scores in results.supported.items():
        for score in scores:
            if score.outcome != "passed":
                grouped[results.labels[entry], score.outcome, one_line(score.cause or "")][score.item] = None
    rows = [[label, _some(list(items)), outcome, cause] for (label, outcome, cause), items in grouped.items()]
    notes = [f"{len(rows) - _MOST_LOSSES} more are in the json and csv reports."] * (len(rows) > _MOST_LOSSES)
    columns = ["framework", "item", "outcome", "cause"]
    return [Table(f"{results.arena.name}: causes", columns, rows[:_MOST_LOSSES], notes)] if rows else []


def unsupported(results: ArenaResults) -> list[Table]:
    """One row for each reason, since entries share them."""
    grouped: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for entry, scores in results.by_entry.items():
        by_reason: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for score in scores:
            if score.outcome == "unsupported":
                by_reason[one_line(score.cause or "")][score.item] = None
        for reason, items in by_reason.items():
            is_all = len(items) == len(results.items)
            grouped["all" if is_all else _some(list(items)), reason].append(results.labels[entry])
    rows = [[", ".join(labels), items, reason] for (items, reason), labels in grouped.items()]
    return [Table(f"{results.arena.name}: unsupported", ["framework", "items", "why"], rows)]


def _some(items: list[str]) -> str:
    rest = len(items) - _MOST_NAMED_ITEMS
    return ", ".join(items[:_MOST_NAMED_ITEMS]) + (f" and {rest} more" if rest > 0 else "")
