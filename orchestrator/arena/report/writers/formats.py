"""Writes a report as terminal tables, Markdown, JSON, CSV, JUnit XML or HTML."""

import csv
from collections.abc import Callable
from typing import TextIO

import msgspec

from arena.findings.table import Table
from arena.records import Outcome, Score, Split
from arena.report.headline import Headline
from arena.report.headline.routes import route_tables
from arena.report.headline.tables import headline_tables
from arena.report.run_report import RunReport
from arena.report.trial.account import remarks_on
from arena.report.trial.reproduce import reproduce
from arena.report.writers.baseline import write_baseline
from arena.report.writers.exchanges import write_exchanges
from arena.report.writers.junit import Case, Verdict, trial_name, write_junit
from arena.report.writers.terminal import print_tables
from arena.util.text import for_markdown, for_spreadsheet, printable


def markdown_table(table: Table) -> str:
    rule = ["--:" if table.holds_figures(index) else "---" for index in range(len(table.columns))]
    rows = [list(map(for_markdown, row)) for row in [table.columns, *table.rows]]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])
    return "\n\n".join([grid, *map(for_markdown, table.notes)])


def markdown_section(table: Table) -> str:
    return f"## {for_markdown(table.title)}\n\n{markdown_table(table)}"


def _headline(report: RunReport) -> list[Table]:
    """With one arena or one framework, it would only repeat the other tables."""
    is_wide = len(report.arenas) > 1 and len(report.manifest.frameworks) > 1
    if not is_wide:
        return []
    headline = Headline(report.manifest, report.scores)
    return [*route_tables(headline, report.scores), *headline_tables(headline)]


def _write_table(report: RunReport, out: TextIO) -> None:
    print_tables([*report.tables(), *_headline(report)], out, report.remarks())


def _write_markdown(report: RunReport, out: TextIO) -> None:
    sections = map(markdown_section, [*reversed(_headline(report)), *report.tables()])
    print(*["# wirearena report", *map(for_markdown, report.remarks()), *sections], sep="\n\n", file=out)


def _write_csv(report: RunReport, out: TextIO) -> None:
    splits = [field.name for field in msgspec.structs.fields(Score) if field.type is Split]
    plain = [
        name
        for name in Score.__struct_fields__
        if name not in (*splits, "accepted_faulty_call", "requests_hash")
    ]
    parts = [(split, source) for split in splits for source in Split.__struct_fields__]
    writer = csv.writer(out)
    writer.writerow(plain + [f"{split.removesuffix('_by_source')}_{source}" for split, source in parts])
    for score in report.scores:
        cells = [_cell(getattr(score, name)) for name in plain]
        shares = [getattr(getattr(score, split), source) for split, source in parts]
        writer.writerow(cells + shares)


def _cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return for_spreadsheet(value or "")
    return printable(msgspec.json.encode(value).decode())


def _write_junit(report: RunReport, out: TextIO) -> None:
    verdicts: dict[Outcome, Verdict] = {
        "passed": "passed",
        "unsupported": "skipped",
        "unknown": "skipped",
        "harness_error": "error",
    }
    cases = []
    for score in report.scores + report.conversations:
        case = Case(report.labels[score.entry], score.arena, trial_name(score), seconds=score.seconds)
        case.verdict = "error" if score.is_our_fault else verdicts.get(score.outcome, "failure")
        if case.verdict != "passed":
            case.message = f"{score.outcome}: {' '.join(remarks_on(score))}"
            case.detail = reproduce(report.manifest, score) or ""
        cases.append(case)
    if missing := report.manifest.planned_trials - len(report.scores):
        cases.append(Case("wirearena", "run", "finished", "error", f"{missing:,} trials are missing."))
    write_junit(cases, out)


def _write_html(report: RunReport, out: TextIO) -> None:
    from arena.report.page import render  # its templates are slow to load

    out.write(render(report))


WRITERS: dict[str, Callable[[RunReport, TextIO], None]] = {
    "table": _write_table,
    "md": _write_markdown,
    "json": write_baseline,
    "csv": _write_csv,
    "junit": _write_junit,
    "html": _write_html,
    "exchanges": write_exchanges,
}
