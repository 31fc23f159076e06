"""Results by kind of item. An item that names no kind is of one kind with those of the same title."""

from operator import attrgetter

from arena.findings.results import ArenaResults, mean_of, passed, passed_of
from arena.findings.table import Row, Table


def kinds_table(results: ArenaResults) -> list[Table]:
    kind_of = {item.id: (item.kind or item.title or "untitled").lower() for item in results.items}
    kinds = list(dict.fromkeys(kind_of.values()))
    rows = []
    for entry, scores in results.supported.items():
        row = []
        for kind in kinds:
            own = [score for score in scores if kind_of[score.item] == kind]
            row += [passed_of(own), mean_of(passed(own), attrgetter("prompt_tokens"))]
        rows.append(Row(entry, row))
    columns = [name for kind in kinds for name in (kind, "tokens")]
    note = "Trials passed, and the mean prompt tokens of those."
    return [results.table("by kind of item", columns, rows, [note])]
