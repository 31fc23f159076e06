"""Writes a comparison, with the request diffs that explain it."""

import difflib
import re
from collections import Counter
from collections.abc import Callable
from typing import TextIO

import msgspec

from arena.compare import Comparison
from arena.compare.changes import Change
from arena.compare.rules.findings import TextLoss
from arena.compare.text.lost_text import LostText
from arena.compare.wording import source_of
from arena.findings.table import Table
from arena.report.writers.formats import markdown_section
from arena.report.writers.junit import Case, trial_name, write_junit
from arena.report.writers.terminal import print_tables
from arena.util.text import fenced, for_markdown, one_line, printable

_MOST_ROWS = 40
_MOST_DIFFS = 8
_MOST_DIFF_LINES = 30
_LONGEST_LINE = 300
# Prompts and schemas are long lines. Cut at sentences and objects, a change shows wherever it is.
_BREAKS = re.compile(r"\n|(?<=[a-z]\.) |(?<=\},)")


def request_diff(comparison: Comparison, change: Change) -> str:
    if change.pair is None:
        return ""
    old, new = comparison.before.outline(change.pair[0]), comparison.after.outline(change.pair[1])
    if old is None or new is None:
        return ""
    sides = ([line for text in texts for line in _BREAKS.split(text)] for texts in (old, new))
    diff = list(difflib.unified_diff(next(sides), next(sides), n=1, lineterm=""))[3:]  # less the headers
    lines = ["…" if line.startswith("@@") else _shortened(line) for line in diff[:_MOST_DIFF_LINES]]
    rest = len(diff) - _MOST_DIFF_LINES
    return "\n".join([*lines, f"… and {rest:,} more lines"] if rest > 0 else lines)


def _shortened(line: str) -> str:
    half = _LONGEST_LINE // 2
    return line if len(line) <= _LONGEST_LINE else f"{line[:half]} … {line[-half:]}"


def _explanations(comparison: Comparison) -> list[tuple[str, str]]:
    """Headings and diffs. One edit to a prompt changes every trial, and is shown once."""
    alike: dict[tuple[str, ...], list[tuple[Change, str]]] = {}
    for change in comparison.changes[:_MOST_ROWS]:
        if diff := request_diff(comparison, change):
            edits = (line for line in diff.splitlines() if line.startswith(("+", "-")))
            alike.setdefault((change.entry, *edits), []).append((change, diff))
    return [
        (
            f"Requests of {first.entry} on {_place(first)}{f', and {len(rest)} more alike' if rest else ''}",
            diff,
        )
        for (first, diff), *rest in list(alike.values())[:_MOST_DIFFS]
    ]


def _place(change: Change) -> str:
    return "/".join(filter(None, [change.arena, change.item]))


def _tables(comparison: Comparison) -> list[Table]:
    changes = comparison.changes
    rows = [[change.verdict, change.entry, _place(change), change.what] for change in changes[:_MOST_ROWS]]
    tables = [
        Table("Changes", ["verdict", "framework", "trial", "what changed"], rows, _more(len(changes))),
        _lost_table(comparison),
        Table("Versions", ["framework", "package", "before", "after"], comparison.versions),
    ]
    return [table for table in tables if table.rows]


def _lost_table(comparison: Comparison) -> Table:
    losses = [loss for change in comparison.regressions for loss in _losses(change)]
    texts = {loss.id: loss for loss in losses}
    rows = [
        [name, source_of(texts[name]), f"{trials:,}", one_line(texts[name].text)]
        for name, trials in Counter(loss.id for loss in losses).most_common(_MOST_ROWS)
    ]
    notes = [*_more(len(texts)), "If a loss is meant, pass --accept ID, or make the later run your baseline."]
    return Table("Text that the model is no longer sent", ["id", "from", "trials", "text"], rows, notes)


def _losses(change: Change) -> list[LostText]:
    """Those that are not accepted."""
    return [
        each.lost for each in change.findings if isinstance(each, TextLoss) and each.verdict == "regression"
    ]


def _more(rows: int) -> list[str]:
    return [f"{rows - _MOST_ROWS:,} more are in the json format."] if rows > _MOST_ROWS else []


def _conclusion(comparison: Comparison) -> list[str]:
    counts = Counter(change.verdict for change in comparison.changes)
    found = ", ".join(
        f"{count:,} {verdict}{'s' if count > 1 and verdict != 'unjudged' else ''}"
        for verdict, count in counts.items()
    )
    paired = sum(len(group.pairs) for group in comparison.groups)
    sides = f"{comparison.before.name} → {comparison.after.name}"
    return [
        *comparison.remarks,
        *(f"Not comparable: {reason}" for reason in comparison.incomparable),
        *(f"Not judged: {reason}" for reason in comparison.untested),
        f"{sides}: {found or 'no change'}, in {paired:,} paired trial{'' if paired == 1 else 's'}.",
    ]


def _write_table(comparison: Comparison, out: TextIO) -> None:
    print_tables(_tables(comparison), out)
    for heading, diff in _explanations(comparison):
        print(printable(f"{heading}:\n{diff}\n"), file=out)
    print(printable("\n".join(_conclusion(comparison))), file=out)


def _write_markdown(comparison: Comparison, out: TextIO) -> None:
    parts = ["# wirearena comparison", *map(for_markdown, reversed(_conclusion(comparison)))]
    parts += map(markdown_section, _tables(comparison))
    parts += [
        f"## {for_markdown(title)}\n\n{fenced(diff, 'diff')}" for title, diff in _explanations(comparison)
    ]
    print(*parts, sep="\n\n", file=out)


def _write_json(comparison: Comparison, out: TextIO) -> None:
    names = ("entry", "arena", "item", "verdict", "what")
    document = {
        "regressions": len(comparison.regressions),
        "unjudged": len(comparison.with_verdict("unjudged")),
        "untested": comparison.untested,
        "incomparable": comparison.incomparable,
        "remarks": comparison.remarks,
        "versions": [
            dict(zip(("framework", "package", "before", "after"), row, strict=True))
            for row in comparison.versions
        ],
        "changes": [
            {name: getattr(change, name) for name in names}
            | {
                "lost": [{"id": each.id, "from": each.source, "text": each.text} for each in _losses(change)],
                "diff": request_diff(comparison, change),
            }
            for change in comparison.changes
        ],
    }
    print(msgspec.json.format(msgspec.json.encode(document)).decode(), file=out)


def _write_junit(comparison: Comparison, out: TextIO) -> None:
    cases = {
        (group.label, group.arena, trial_name(new)): Case(group.label, group.arena, trial_name(new))
        for group in comparison.groups
        for _, new in group.pairs
    }
    for change in comparison.regressions:
        key = change.entry, change.arena, change.item or change.what
        hints = [f"--accept {lost.id}: {one_line(lost.text)}" for lost in _losses(change)]
        cases[key] = Case(*key, "failure", change.what, "\n".join([*hints, request_diff(comparison, change)]))
    for change in comparison.with_verdict("unjudged"):
        key = change.entry, change.arena, change.item or change.what
        cases[key] = Case(*key, "error", change.what)
    reasons = comparison.untested + ([] if comparison.forced else comparison.incomparable)
    write_junit(
        [*cases.values(), *(Case("wirearena", "comparable", why, "error", why) for why in reasons)], out
    )


WRITERS: dict[str, Callable[[Comparison, TextIO], None]] = {
    "table": _write_table,
    "md": _write_markdown,
    "json": _write_json,
    "junit": _write_junit,
}
