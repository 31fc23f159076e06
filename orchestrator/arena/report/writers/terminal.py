"""Prints tables for a terminal."""

from collections.abc import Iterable
from typing import TextIO

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from arena.findings.table import Table
from arena.util.text import printable

_WIDTH_OF_A_FILE = 130
_LONGEST_UNWRAPPED = 12


def print_tables(tables: Iterable[Table], out: TextIO, remarks: Iterable[str] = ()) -> None:
    console = Console(file=out, width=None if out.isatty() else _WIDTH_OF_A_FILE, highlight=False)
    with console.capture() as captured:
        for table in tables:
            console.print(Text(printable(table.title), "bold"))
            console.print(_grid(table), crop=False)
            for note in table.notes:
                console.print(Text(printable(note), "dim"))
            console.print()
        for remark in remarks:
            console.print(Text(printable(remark)), soft_wrap=True)
    out.writelines(line.rstrip() + "\n" for line in captured.get().splitlines())


def _grid(table: Table) -> rich.table.Table:
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(table.columns):
        widest = max((len(row[index]) for row in table.rows), default=0)
        # Never cut: a figure that lost its end would be a wrong figure.
        grid.add_column(
            Text(printable(name)),
            justify="right" if table.holds_figures(index) else "left",
            overflow="fold",
            min_width=min(widest, _LONGEST_UNWRAPPED if index else 16),
        )
    for row in table.rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    return grid
