"""A table, before it has a format."""

import re
from dataclasses import dataclass, field

_FIGURE = re.compile(r"[-+$]?[\d,./]*[%x]?")


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    varies: bool = False  # its figures depend on the clock or the machine, so no two runs agree on them

    def holds_figures(self, column: int) -> bool:
        cells = [row[column] for row in self.rows]
        return all(map(_FIGURE.fullmatch, cells)) and any(cell.strip("-.x") for cell in cells)
