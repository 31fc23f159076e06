"""Functions from an arena's trials to tables. An arena file names the ones that it wants."""

from collections.abc import Callable

from arena.findings import cost, faults, invariants
from arena.findings.results import ArenaResults
from arena.report.table import Table

TABLES: dict[str, Callable[[ArenaResults], list[Table]]] = {
    "cost": cost.cost_tables,
    "matrix": faults.matrix,
    "losses": faults.losses,
    "invariants": invariants.invariants_table,
}
