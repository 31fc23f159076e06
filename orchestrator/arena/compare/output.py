"""Writes a comparison, with the request diffs that explain it."""

import difflib
import re
from collections import Counter
from collections.abc import Callable
from typing import TextIO

import msgspec

from arena.compare import Comparison
from arena.compare.changes import Change
from arena.report.formats import markdown_section
from arena.report.junit import Case, trial_name, write_junit
from arena.report.table import Table
from arena.report.terminal import print_tables
from arena.report.text import fenced, for_markdown, printable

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
    return "\n".join(lines + [f"… and {rest:,} more lines"] * (rest > 0))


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
        (f"Requests of {first.entry} on {_place(first)}" + f", and {len(rest)} more alike" * bool(rest), diff)
        for (first, diff), *rest in list(alike.values())[:_MOST_DIFFS]
    ]


def _place(change: Change) -> str:
    return "/".join(filter(None, [change.arena, change.item]))


def _tables(comparison: Comparison) -> list[Table]:
    rows = [[change.verdict, change.entry, _place(change), change.what] for change in comparison.changes]
    more = [f"{len(rows) - _MOST_ROWS:,} more are in the json format."] * (len(rows) > _MOST_ROWS)
    tables = [
        Table("Changes", ["verdict", "framework", "trial", "what changed"], rows[:_MOST_ROWS], more),
        Table("Versions", ["framework", "package", "before", "after"], comparison.versions),
    ]
    return [table for table in tables if table.rows]


def _conclusion(comparison: Comparison) -> list[str]:
    counts = Counter(change.verdict for change in comparison.changes)
    found = ", ".join(f"{count:,} {verdict}{'s' * (count > 1)}" for verdict, count in counts.items())
    paired = sum(len(group.pairs) for group in comparison.groups)
    sides = f"{comparison.before.name} → {comparison.after.name}"
    return [
        *comparison.remarks,
        *(f"Not comparable: {reason}" for reason in comparison.incomparable),
        f"{sides}: {found or 'no change'}, in {paired:,} paired trial{'s' * (paired != 1)}.",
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
        "incomparable": comparison.incomparable,
        "remarks": comparison.remarks,
        "versions": [
            dict(zip(("framework", "package", "before", "after"), row, strict=True))
            for row in comparison.versions
        ],
        "changes": [
            {name: getattr(change, name) for name in names} | {"diff": request_diff(comparison, change)}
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
        cases[key] = Case(*key, "failure", change.what, request_diff(comparison, change))
    reasons = [] if comparison.forced else comparison.incomparable
    write_junit(
        [*cases.values(), *(Case("wirearena", "comparable", why, "error", why) for why in reasons)], out
    )


WRITERS: dict[str, Callable[[Comparison, TextIO], None]] = {
    "table": _write_table,
    "md": _write_markdown,
    "json": _write_json,
    "junit": _write_junit,
}
