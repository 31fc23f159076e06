"""Each loss as shipped, worst first: whether the hardened profile cures it, and by which setting."""

from collections import defaultdict

from msgspec.structs import replace

from arena.findings.harm import Harm, harm_of
from arena.findings.results import ArenaResults, counted, sole
from arena.findings.table import Row, Table
from arena.records import Entry, Score


def cures_table(results: ArenaResults) -> list[Table]:
    grouped: defaultdict[tuple[Harm, Entry, str], dict[str, None]] = defaultdict(dict)
    for entry, scores in results.by_entry.items():
        hardened = counted(results.by_entry.get(replace(entry, profile="hardened"), []))
        if entry.profile != "shipped" or not hardened:
            continue
        lost = {score.item for score in counted(scores) if score.outcome != "passed"}
        for score in counted(scores):
            if score.outcome != "passed":
                remedy = _remedy(score, [each for each in hardened if each.item == score.item], results)
                grouped[harm_of(score), entry, remedy][score.item] = None
        for score in hardened:
            if score.item not in lost and score.outcome != "passed":
                grouped[harm_of(score), entry, "lost only when hardened"][score.item] = None
    worst_first = sorted(grouped.items(), key=lambda group: -group[0][0].severity)
    rows = [
        Row(entry, [", ".join(items), harm.value, remedy], sole(items))
        for (harm, entry, remedy), items in worst_first
    ]
    note = "A setting is named only where the hardened profile, with all its settings on, passed in this run."
    return [results.table("cures", ["item", "harm", "cured by"], rows, [note])]


def _remedy(loss: Score, hardened: list[Score], results: ArenaResults) -> str:
    if not hardened:
        return "not run hardened"
    if still := [score for score in hardened if score.outcome != "passed"]:
        return "not cured" if harm_of(still[0]) == harm_of(loss) else f"not cured; now a {harm_of(still[0])}"
    cures = results.store.manifest.frameworks[loss.framework].declaration.hardened
    return "; ".join(cure.setting for cure in cures if loss.item in cure.cures) or "the hardened profile"
