"""Which invariants hold for each entry."""

from arena.findings.results import ArenaResults, passed_of
from arena.findings.table import Table


def invariants_table(results: ArenaResults) -> list[Table]:
    rows = []
    for entry, scores in results.supported.items():
        broken = {breach.invariant: breach.declared for score in scores for breach in score.breaches}
        declared, undeclared = ([name for name in broken if broken[name] is is_it] for is_it in (True, False))
        rows.append(
            [
                results.labels[entry],
                passed_of(scores),
                *(", ".join(each) or "-" for each in (declared, undeclared)),
            ]
        )
    columns = ["framework", "passed", "broken as shipped", "broken, undeclared"]
    return [Table(f"{results.arena.name}: what holds on the wire", columns, rows)]
