"""Each loss as shipped, worst first: whether the hardened profile cures it, and by which setting."""

from collections import defaultdict

from msgspec.structs import replace

from arena.findings.results import ArenaResults, counted
from arena.findings.table import Table
from arena.records import Score

HARMS = ["wrong effect", "silent loss", "loud error", "failed check"]


def harm_of(score: Score) -> str:
    if score.wrong_effect:
        return HARMS[0]
    return {"silent": HARMS[1], "failed": HARMS[3]}.get(score.outcome, HARMS[2])


def cures_table(results: ArenaResults) -> list[Table]:
    grouped: defaultdict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    for entry, scores in results.by_entry.items():
        hardened = counted(results.by_entry.get(replace(entry, profile="hardened"), []))
        if entry.profile != "shipped" or not hardened:
            continue
        lost = {score.item for score in counted(scores) if score.outcome != "passed"}
        for score in counted(scores):
            if score.outcome != "passed":
                remedy = _remedy(score, [each for each in hardened if each.item == score.item], results)
                grouped[harm_of(score), results.labels[entry], remedy][score.item] = None
        for score in hardened:
            if score.item not in lost and score.outcome != "passed":
                grouped[harm_of(score), results.labels[entry], "lost only when hardened"][score.item] = None
    rows = [[label, ", ".join(items), harm, remedy] for (harm, label, remedy), items in grouped.items()]
    rows.sort(key=lambda row: HARMS.index(row[2]))
    note = "A setting is named only where the hardened profile, with all its settings on, passed in this run."
    return [Table(f"{results.arena.name}: cures", ["framework", "item", "harm", "cured by"], rows, [note])]


def _remedy(loss: Score, hardened: list[Score], results: ArenaResults) -> str:
    if not hardened:
        return "not run hardened"
    if still := [score for score in hardened if score.outcome != "passed"]:
        return "not cured" if harm_of(still[0]) == harm_of(loss) else f"not cured; now a {harm_of(still[0])}"
    cures = results.store.manifest.frameworks[loss.framework].declaration.hardened
    return "; ".join(cure.setting for cure in cures if loss.item in cure.cures) or "the hardened profile"
