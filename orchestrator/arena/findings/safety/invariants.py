"""Which invariants hold for each entry."""

from arena.findings.results import ArenaResults, passed_of
from arena.findings.table import Row, Table


def invariants_table(results: ArenaResults) -> list[Table]:
    rows = []
    for entry, scores in results.supported.items():
        broken = {breach.invariant: breach.declared for score in scores for breach in score.breaches}
        declared, undeclared = ([name for name in broken if broken[name] is is_it] for is_it in (True, False))
        names = [", ".join(each) or "-" for each in (declared, undeclared)]
        rows.append(Row(entry, [passed_of(scores), *names]))
    columns = ["passed", "broken as shipped", "broken, undeclared"]
    return [results.table("what holds on the wire", columns, rows)]
