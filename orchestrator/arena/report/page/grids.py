"""Tables for the page, in which a cell leads to the trials behind it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.findings.results import ArenaResults, counted, without_variant
from arena.findings.table import Subject, Table
from arena.records import Entry, Score
from arena.report.losses import WRONG_EFFECT, ending, harm
from arena.report.page.links import Links

MOST_ROWS = 300
_MOST_COLUMNS = 100


class Cell(NamedTuple):
    text: str
    link: str = ""
    style: str = ""  # CSS classes
    hint: str = ""


@dataclass(frozen=True)
class Grid:
    title: str
    columns: list[Cell]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)


def tone(trials: list[Score]) -> str:
    """The CSS class for the worst of their outcomes."""
    if not counted(trials):
        return "none"
    worst = ending(max(counted(trials), key=harm))
    return {"passed": "passed", "unknown": "none", "silent": "silent", WRONG_EFFECT: "silent"}.get(
        worst, "lost"
    )


def linked_grid(table: Table, links: Links, results: ArenaResults | None = None) -> Grid:
    """The table, with each cell linked to the trials that its row and its column are about."""
    trials = _Trials(links, results)
    names, shown = table.columns[:_MOST_COLUMNS], table.rows_with_subjects()[:MOST_ROWS]
    styles = [_style(table, index) for index in range(len(names))]
    of_columns = [table.column_subjects.get(index, Subject()) for index in range(len(names))]
    rows = []
    for row, of_row in shown:
        cells = []
        for text, style, of_column in zip(row, styles, of_columns, strict=False):
            entries = trials.entries(of_column.entry or of_row.entry, of_column.variant)
            link = links.to(entries, trials.arena, filter(None, [of_column.item or of_row.item]))
            if of_column.item and entries:
                style += f" {tone(trials.by_item[entries[0], of_column.item])}"
            cells.append(Cell(text, link if entries or results else "", style.strip()))
        rows.append(cells)
    columns = [
        Cell(name, style=style, hint=trials.hints.get(subject.item or "", ""))
        for name, style, subject in zip(names, styles, of_columns, strict=True)
    ]
    is_cut = len(shown) < len(table.rows) or len(names) < len(table.columns)
    cut = ["Only the start of this table is shown. The md format has all of it."] if is_cut else []
    return Grid(table.title, columns, rows, table.notes + cut)


def _style(table: Table, column: int) -> str:
    if table.holds_figures(column):
        return "figure"
    return "prose" if column and any(len(row[column]) > 40 for row in table.rows) else ""


class _Trials:
    """The trials that a table's cells can lead to: one arena's, or else the whole run's."""

    def __init__(self, links: Links, results: ArenaResults | None) -> None:
        self.arena = results.arena.name if results else None
        self.hints = {item.id: item.title or item.id for item in results.items} if results else {}
        self._present = list(results.by_entry if results else links.entries)
        self.by_item: defaultdict[tuple[Entry, str], list[Score]] = defaultdict(list)
        for entry, scores in results.by_entry.items() if results else ():
            for score in scores:
                self.by_item[entry, score.item].append(score)

    def entries(self, named: Entry | None, variant: str | None) -> list[Entry]:
        """The entries that ran for `named`: that variant of it, or else itself, or else all its variants."""
        if named is None:
            return []
        variants = [entry for entry in self._present if without_variant(entry) == named]
        in_column = [entry for entry in variants if entry.variant == variant]
        return in_column or ([named] if named in self._present else variants)
