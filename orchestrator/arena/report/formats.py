"""Writes a report as terminal tables, Markdown, JSON or CSV."""

import csv
from collections.abc import Callable
from typing import TextIO

import msgspec

from arena.records import Score, Split
from arena.report.run_report import RunReport
from arena.report.table import Table
from arena.report.terminal import print_tables
from arena.report.text import for_markdown, for_spreadsheet, printable


def markdown_table(table: Table) -> str:
    rule = ["--:" if table.holds_figures(index) else "---" for index in range(len(table.columns))]
    rows = [list(map(for_markdown, row)) for row in [table.columns, *table.rows]]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])
    return "\n\n".join([grid, *map(for_markdown, table.notes)])


def _write_table(report: RunReport, out: TextIO) -> None:
    print_tables(report.tables(), out, report.remarks())


def _write_markdown(report: RunReport, out: TextIO) -> None:
    sections = [f"## {for_markdown(table.title)}\n\n{markdown_table(table)}" for table in report.tables()]
    print(*["# wirearena report", *map(for_markdown, report.remarks()), *sections], sep="\n\n", file=out)


def _write_json(report: RunReport, out: TextIO) -> None:
    """One trial a line, so that a committed report diffs well."""
    manifest = msgspec.json.format(msgspec.json.encode(report.manifest)).decode()
    remarks = msgspec.json.encode(report.remarks()).decode()
    out.write(f'{{"manifest": {manifest},\n"remarks": {remarks},\n"trials": [')
    for index, score in enumerate(report.scores):
        out.write(("," if index else "") + "\n" + msgspec.json.encode(score).decode())
    out.write("\n]}\n")


def _write_csv(report: RunReport, out: TextIO) -> None:
    splits = [field.name for field in msgspec.structs.fields(Score) if field.type is Split]
    plain = [name for name in Score.__struct_fields__ if name not in splits]
    parts = [(split, source) for split in splits for source in Split.__struct_fields__]
    writer = csv.writer(out)
    writer.writerow(plain + [f"{split.removesuffix('_by_source')}_{source}" for split, source in parts])
    for score in report.scores:
        cells = [_cell(getattr(score, name)) for name in plain]
        writer.writerow(cells + [getattr(getattr(score, split), source) for split, source in parts])


def _cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return for_spreadsheet(value or "")
    return printable(msgspec.json.encode(value).decode())


WRITERS: dict[str, Callable[[RunReport, TextIO], None]] = {
    "table": _write_table,
    "md": _write_markdown,
    "json": _write_json,
    "csv": _write_csv,
}
