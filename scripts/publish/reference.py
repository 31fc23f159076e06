"""Writes the reference results, and holds them against a fresh run."""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from arena.compare import compare
from arena.compare.rules.trial import Leeway
from arena.compare.sides import Side
from arena.errors import InputError
from arena.findings.table import Table
from arena.report.run_report import RunReport
from arena.report.summary import SUMMARY, Figures, Summary, summarise
from arena.store import MANIFEST, read_run


def reference_summary(run: Path) -> Summary:
    with read_run(run) as store:
        report = RunReport(store)
        if store.manifest.settings.mode != "mock" or len(report.scores) != store.manifest.planned_trials:
            raise InputError(f"{run} is not a finished mock run.")
        if faults := [score for score in report.scores if score.is_our_fault]:
            first = f"{report.labels[faults[0].entry]} on {faults[0].item}"
            raise InputError(
                f"{run} has {len(faults)} harness errors or undeclared breaches, such as {first}."
            )
        summary = summarise(report)
    figures = without_this_machine(msgspec.json.encode(summary.figures).decode())
    return Summary(summary.manifest, msgspec.json.decode(figures, type=Figures))


def without_this_machine(text: str) -> str:
    """Masks this machine's folders and the gateway's address, which an error's message may name."""
    folders = {str(folder) for folder in (Path.home(), Path.cwd(), sys.prefix, tempfile.gettempdir())} - {"/"}
    paths = "|".join(map(re.escape, folders))
    text = re.sub(rf"(?<![\w.])({paths})/[^\s'\"\\]*", "<path>", text)
    return re.sub(r"http://127\.0\.0\.1:[^\s'\"\\]*", "<gateway>", text)


def write_reference(summary: Summary, folder: Path) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(summary.manifest)) + b"\n")
    (folder / SUMMARY).write_text(_in_lines(msgspec.to_builtins(summary.figures)) + "\n", "utf-8")


def _in_lines(value: object) -> str:
    """JSON with one trial or row a line, so that a change to the results is a readable diff."""
    if isinstance(value, dict) and any(map(_holds_records, value.values())):
        return "{" + ",".join(f"{_in_lines(key)}:{_in_lines(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list) and _holds_records(value):
        return "[\n" + ",\n".join(map(_in_lines, value)) + "\n]"
    return msgspec.json.encode(value).decode()


def _holds_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, list | tuple | dict) for v in value)


def differences(reference: Summary, fresh: Summary) -> Iterator[str]:
    """Each difference, an improvement too, in all that does not depend on the clock or the machine."""
    sides = (Side("", summary.manifest, summary.scores) for summary in (reference, fresh))
    comparison = compare(next(sides), next(sides), Leeway(tolerance=0), force=True)
    yield from comparison.incomparable
    yield from (f"{c.entry}, {c.arena}/{c.item}: {c.what}" for c in comparison.changes)
    for group in comparison.groups:
        if group.added:
            yield f"{group.label}, {group.arena}: {len(group.added)} trials are new"
    for name, record in fresh.manifest.frameworks.items():
        old = reference.manifest.frameworks.get(name, record)
        if (old.version, old.declaration) != (record.version, record.declaration):
            yield f"{name}: its version or its framework.toml has changed"
    volatile = {name for name, record in fresh.manifest.frameworks.items() if record.declaration.volatile}
    was, now = (
        {table.title: _fixed_part(table, volatile) for table in summary.figures.tables}
        for summary in (reference, fresh)
    )
    for title in was | now:
        if was.get(title) != now.get(title):
            rows = [row for row in now.get(title, []) if row not in was.get(title, [])]
            yield f"The table {title!r} differs" + (f": it now has {' | '.join(rows[0])}" if rows else "")


def _fixed_part(table: Table, volatile: set[str]) -> list[list[str]]:
    """The cells that every run agrees on.

    A framework with volatile text is left out, and held to its trials' figures, which have a tolerance.
    """
    rows = [
        row
        for row, subject in table.rows_with_subjects()
        if not (subject.entry and subject.entry.framework in volatile)
    ]
    columns = [index for index in range(len(table.columns)) if index not in table.varying_columns]
    return [table.columns, *([] if table.varies else ([row[index] for index in columns] for row in rows))]
