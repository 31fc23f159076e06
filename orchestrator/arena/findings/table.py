"""A table, before it has a format."""

import re
from dataclasses import dataclass, field

from msgspec import Struct

from arena.records import Entry

_FIGURE = re.compile(r"[-+$]?[\d,./]*[%x]?")


class Subject(Struct, frozen=True, omit_defaults=True):
    """The trials that a row or a column is about."""

    entry: Entry | None = None
    item: str | None = None
    variant: str | None = None  # of a column: this variant of each row's entry


@dataclass(frozen=True)
class Row:
    """An entry's cells, less its label."""

    entry: Entry
    cells: list[str]
    item: str | None = None


@dataclass(frozen=True)
class Column:
    name: str
    subject: Subject = field(default_factory=Subject)
    varies: bool = False


def item_column(item: str, name: str | None = None) -> Column:
    return Column(name or item, Subject(item=item))


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    varies: bool = False  # its figures depend on the clock or the machine, so no two runs agree on them
    varying_columns: list[int] = field(default_factory=list)  # likewise, of these alone
    row_subjects: list[Subject] = field(default_factory=list)  # one for each row, or none
    column_subjects: dict[int, Subject] = field(default_factory=dict)

    def rows_with_subjects(self) -> list[tuple[list[str], Subject]]:
        return list(zip(self.rows, self.row_subjects or [Subject()] * len(self.rows), strict=True))

    def holds_figures(self, column: int) -> bool:
        cells = [row[column] for row in self.rows]
        return all(map(_FIGURE.fullmatch, cells)) and any(cell.strip("-.x") for cell in cells)
