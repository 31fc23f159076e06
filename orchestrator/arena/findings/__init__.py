"""Functions from an arena's trials to tables. An arena file names the ones that it wants."""

from collections.abc import Callable

from arena.findings import cost, delegation, faults, growth, invariants, scorecard, traffic, transport
from arena.findings.results import ArenaResults
from arena.report.table import Table

TABLES: dict[str, Callable[[ArenaResults], list[Table]]] = {
    "cost": cost.cost_tables,
    "scorecard": scorecard.scorecard,
    "traffic": traffic.traffic_table,
    "matrix": faults.matrix,
    "losses": faults.losses,
    "invariants": invariants.invariants_table,
    "growth": growth.growth_tables,
    "transport": transport.transport_tables,
    "delegation": delegation.delegation_tables,
}


def tables_of(results: ArenaResults) -> list[Table]:
    settings, names = results.store.manifest.settings, results.arena.tables
    if settings.runtime != "none":
        if settings.mode != "mock" and results.arena.live:  # an arena's own tables may assume its script
            names = ["scorecard", "cost", "losses"]
        elif settings.repeat > 1:
            names = list(dict.fromkeys([*names, "scorecard"]))
    return [table for name in names for table in TABLES[name](results) if table.rows]
