"""The hosts that each entry tried to contact."""

from arena.findings.results import ArenaResults, counted
from arena.findings.table import Row, Table


def egress_table(results: ArenaResults) -> list[Table]:
    rows = [
        Row(entry, [", ".join(sorted({host for score in scores for host in score.contacts})) or "none"])
        for entry, scores in results.by_entry.items()
        if counted(scores)
    ]
    note = "From import to exit. As shipped, the telemetry switches are unset; hardened, they are set."
    return [results.table("hosts tried", ["hosts"], rows, [note])]
