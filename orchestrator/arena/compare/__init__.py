"""What changed between two runs, and whether any of it is a regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from arena.compare.changes import Change, judge, missing_trials
from arena.compare.rules.findings import GRAVEST_FIRST, TextLoss, Verdict
from arena.compare.rules.pairing import Group, pair_up
from arena.compare.rules.revisions import revised_items
from arena.compare.rules.trial import Leeway
from arena.compare.settings_diff import (
    changed_arenas,
    differing_models,
    differing_modes,
    differing_settings,
    version_changes,
)
from arena.compare.sides import Side
from arena.compare.traffic import judge_traffic
from arena.errors import InputError

_USUAL = Leeway()


@dataclass
class Comparison:
    before: Side
    after: Side
    groups: list[Group]
    changes: list[Change]  # the gravest first
    versions: list[list[str]]
    incomparable: list[str]
    forced: bool
    untested: list[str]  # why the runs as a whole cannot pass, even if forced
    remarks: list[str]

    def with_verdict(self, verdict: Verdict) -> list[Change]:
        return [change for change in self.changes if change.verdict == verdict]

    @property
    def regressions(self) -> list[Change]:
        return self.with_verdict("regression")

    @property
    def exit_status(self) -> int:
        """A gate must not pass what it cannot judge."""
        if self.regressions:
            return 1
        is_open = self.untested or self.with_verdict("unjudged") or (self.incomparable and not self.forced)
        return InputError.exit_status if is_open else 0


def compare(
    before: Side, after: Side, leeway: Leeway = _USUAL, shared: bool = False, force: bool = False
) -> Comparison:
    groups = [group for group in pair_up(before, after) if group.pairs or not shared]
    changes, varied = [], 0
    revised = revised_items(before.manifest, after.manifest)
    for group in groups:
        group.pairs = [pair for pair in group.pairs if pair[1].item not in revised.get(group.arena, ())]
        if after.is_finished and not shared:
            changes += missing_trials(group)
        is_traffic = group.pairs and after.manifest.is_traffic
        found, count = (judge_traffic if is_traffic else judge)(group, leeway)
        changes += found
        varied += count
    incomparable = differing_modes(before.manifest, after.manifest, same_replies=not varied)
    incomparable = incomparable or differing_models(before.manifest, after.manifest)
    if incomparable and not force:
        raise InputError(
            f"The runs are not comparable. {' '.join(incomparable)} --force compares them anyway."
        )
    if not any(group.pairs or group.missing for group in groups):
        raise InputError(f"{before.name} and {after.name} have no trial to compare.")
    changes.sort(key=lambda change: GRAVEST_FIRST.index(change.verdict))
    return Comparison(
        before,
        after,
        groups,
        changes,
        version_changes(before.manifest, after.manifest),
        incomparable + changed_arenas(before.manifest, after.manifest),
        force,
        list(_untested(before, after, groups)),
        [*_remarks(before, after, groups, varied), *_unused(leeway, changes)],
    )


def _untested(before: Side, after: Side, groups: list[Group]) -> Iterator[str]:
    for side in (before, after):
        if not side.is_finished:
            done = f"{len(side.scores):,} of its {side.manifest.planned_trials:,} trials"
            yield f"{side.name} is not finished: it has {done}. `arena run --resume` runs the rest."
    if not any(new.attempts or new.llm_calls for group in groups for _, new in group.pairs):
        yield f"No paired trial of {after.name} asked the model, so nothing was tested."


def _remarks(before: Side, after: Side, groups: list[Group], varied: int) -> Iterator[str]:
    yield from differing_settings(before.manifest, after.manifest)
    if before.manifest.scoring_version != after.manifest.scoring_version and not after.manifest.is_traffic:
        yield "The runs were scored by different rules, so a new verdict alone is no regression."
        if items := sorted(chain(*revised_items(before.manifest, after.manifest).values())):
            yield f"These items were revised in between, and are left out: {', '.join(items)}."
    if varied:
        yield (
            f"The model's replies differ in {varied:,} of the paired trials, so a pass rate or a cost "
            "regresses only if its whole 95% interval is worse."
        )
    for side in (before, after):
        if not side.keeps_requests:
            yield f"{side.name} keeps no requests, so their text is compared only by its size."
    if added := sum(len(group.added) for group in groups):
        yield f"{added:,} trials are new, and have nothing to be compared with."


def _unused(leeway: Leeway, changes: list[Change]) -> list[str]:
    lost = {each.lost.id for change in changes for each in change.findings if isinstance(each, TextLoss)}
    return [f"--accept {name} names no text that was lost." for name in leeway.accepted if name not in lost]
