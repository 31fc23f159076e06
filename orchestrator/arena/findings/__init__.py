"""Functions from an arena's trials to tables. An arena file names the ones that it wants."""

from collections.abc import Callable

from arena.findings import scorecard
from arena.findings.cost import accounting, cache, delegation, growth, kinds, per_item, teams, trimming, turns
from arena.findings.recovery import batch, cures, faults, structured, transport
from arena.findings.results import ArenaResults
from arena.findings.safety import egress, fidelity, guards, invariants, pauses
from arena.findings.table import Table
from arena.findings.traffic import totals, wire

TABLES: dict[str, Callable[[ArenaResults], list[Table]]] = {
    "cost": per_item.cost_tables,
    "scorecard": scorecard.scorecard,
    "traffic": totals.traffic_table,
    "wire": wire.wire_tables,
    "fidelity": fidelity.fidelity_table,
    "matrix": faults.matrix,
    "losses": faults.losses,
    "invariants": invariants.invariants_table,
    "growth": growth.growth_tables,
    "transport": transport.transport_tables,
    "delegation": delegation.delegation_tables,
    "kinds": kinds.kinds_table,
    "teams": teams.teams_table,
    "records": structured.records_table,
    "bad_records": structured.bad_records_table,
    "approvals": pauses.approvals_table,
    "durability": pauses.durability_table,
    "guards": guards.guards_table,
    "batch": batch.batch_table,
    "accounting": accounting.accounting_tables,
    "cures": cures.cures_table,
    "cache": cache.cache_table,
    "turns": turns.turns_table,
    "trimming": trimming.trimming_table,
    "egress": egress.egress_table,
}

_WITHOUT_A_SCRIPT = ("kinds", "teams", "records", "turns")  # these hold for a real model too


def tables_of(results: ArenaResults) -> list[Table]:
    settings, names = results.store.manifest.settings, results.arena.tables
    if not results.store.manifest.is_traffic:
        if settings.mode != "mock" and results.arena.live:  # an arena's own tables may assume its script
            names = ["scorecard", "cost", *(name for name in names if name in _WITHOUT_A_SCRIPT), "losses"]
        elif settings.repeat > 1:
            names = list(dict.fromkeys([*names, "scorecard"]))
        if "cost" in names and any(item.turns for item in results.items):
            names = list(dict.fromkeys([*names, "turns"]))
    tables = [table for name in names for table in TABLES[name](results)]
    return [table for table in [*tables, *faults.unsupported(results)] if table.rows]
