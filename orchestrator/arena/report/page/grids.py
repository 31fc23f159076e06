"""Tables for the page, in which a cell leads to the trials behind it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.findings.results import ArenaResults, counted, without_variant
from arena.findings.table import Table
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
    return {"passed": "passed", "silent": "silent", WRONG_EFFECT: "silent"}.get(worst, "lost")


def linked_grid(table: Table, links: Links, results: ArenaResults | None = None) -> Grid:
    """A table is only text, so its cells are linked by the entries and items that it names."""
    subjects = _Subjects(links, results)
    names, shown = table.columns[:_MOST_COLUMNS], table.rows[:MOST_ROWS]
    styles = [_style(table, index) for index in range(len(names))]
    of_table = subjects.items.get(table.title.rpartition(": ")[2])
    of_column = [subjects.item_in_heading(name, table) for name in names]
    rows = []
    for row in shown:
        entry = next((links.by_label[text] for text in row if text in links.by_label), None)
        of_row = next((text for text in row if text in subjects.items), of_table)
        cells = []
        for text, name, style, item in zip(row, names, styles, of_column, strict=False):
            entries = subjects.entries(links.by_label.get(name, entry), name)
            link = links.to(entries, subjects.arena, filter(None, [item or of_row]))
            if item and entries:
                style += f" {tone(subjects.trials[entries[0], item])}"
            cells.append(Cell(text, link if entries or results else "", style.strip()))
        rows.append(cells)
    columns = [
        Cell(name, style=style, hint=subjects.hints.get(item or "", ""))
        for name, style, item in zip(names, styles, of_column, strict=True)
    ]
    is_cut = len(shown) < len(table.rows) or len(names) < len(table.columns)
    cut = ["Only the start of this table is shown. The md format has all of it."] * is_cut
    return Grid(table.title, columns, rows, table.notes + cut)


def _style(table: Table, column: int) -> str:
    if table.holds_figures(column):
        return "figure"
    return "prose" if column and any(len(row[column]) > 40 for row in table.rows) else ""


class _Subjects:
    """What an arena's tables can name."""

    def __init__(self, links: Links, results: ArenaResults | None) -> None:
        self.arena = results.arena.name if results else None
        items = results.items if results else []
        self.items = {item.id: item.id for item in items}
        self.hints = {item.id: item.title or item.id for item in items}
        self._short = {item.partition("-")[2]: item for item in self.items}  # headings may drop a prefix
        self._numbered = {str(number): item for number, item in enumerate(self.items, 1)}
        self._present = list(results.by_entry if results else links.entries)
        self.trials: defaultdict[tuple[Entry, str], list[Score]] = defaultdict(list)
        for entry, scores in results.by_entry.items() if results else ():
            for score in scores:
                self.trials[entry, score.item].append(score)

    def item_in_heading(self, heading: str, table: Table) -> str | None:
        if table.title.endswith(": outcomes") and heading in self._numbered:
            return self._numbered[heading]
        return self.items.get(heading) or self._short.get(heading)

    def entries(self, named: Entry | None, heading: str) -> list[Entry]:
        """A row may be of a framework, with a column for each variant."""
        if named is None:
            return []
        variants = [entry for entry in self._present if without_variant(entry) == named]
        in_column = [entry for entry in variants if entry.variant == heading]
        return in_column or ([named] if named in self._present else variants)
