"""Each loss as shipped, worst first: whether the hardened profile cures it, and by which setting."""

from collections import defaultdict

from msgspec.structs import replace

from arena.findings.harm import Harm, harm_of
from arena.findings.results import ArenaResults, all_passed, counted, sole
from arena.findings.table import Row, Table
from arena.records import Entry, Score


def cures_table(results: ArenaResults) -> list[Table]:
    grouped: defaultdict[tuple[Harm, Entry, str], dict[str, None]] = defaultdict(dict)
    for entry, scores in results.by_entry.items():
        hardened = _under(results, entry, "hardened")
        profiles = results.store.manifest.frameworks[entry.framework].declaration.profiles
        is_tried = any(_under(results, entry, each) for each in profiles if each.startswith("hardened"))
        if entry.profile != "shipped" or not is_tried:
            continue
        losses = [score for score in counted(scores) if score.outcome != "passed"]
        for loss in losses:
            grouped[harm_of(loss), entry, _remedy(loss, results)][loss.item] = None
        for score in hardened:
            if score.outcome != "passed" and all(score.item != loss.item for loss in losses):
                grouped[harm_of(score), entry, "lost only when hardened"][score.item] = None
    worst_first = sorted(grouped.items(), key=lambda group: -group[0][0].severity)
    rows = [
        Row(entry, [", ".join(items), harm.value, remedy], sole(items))
        for (harm, entry, remedy), items in worst_first
    ]
    note = "A setting is named only where it passed alone in this run, as --profile cures tries it."
    return [results.table("cures", ["item", "harm", "cured by"], rows, [note])]


def _under(results: ArenaResults, entry: Entry, profile: str, item: str | None = None) -> list[Score]:
    trials = counted(results.by_entry.get(replace(entry, profile=profile), []))
    return [score for score in trials if item in (None, score.item)]


def _remedy(loss: Score, results: ArenaResults) -> str:
    cures = results.store.manifest.frameworks[loss.framework].declaration.hardened
    proved = [
        cure.setting
        for cure in cures
        if loss.item in cure.cures and (cure.id or len(cures) == 1)
        if all_passed(_under(results, loss.entry, cure.profile, loss.item))
    ]
    if proved:
        return "; or ".join(proved)
    if not (hardened := _under(results, loss.entry, "hardened", loss.item)):
        return "not run hardened"
    if still := [score for score in hardened if score.outcome != "passed"]:
        return "not cured" if harm_of(still[0]) == harm_of(loss) else f"not cured; now a {harm_of(still[0])}"
    return "the hardened profile"
