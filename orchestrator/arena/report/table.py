"""A table, before it has a format."""

import re
from dataclasses import dataclass, field

_FIGURE = re.compile(r"[-+$]?[\d,./]*%?")


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)

    def holds_figures(self, column: int) -> bool:
        cells = [row[column] for row in self.rows]
        return all(map(_FIGURE.fullmatch, cells)) and any(cell.strip("-.") for cell in cells)
