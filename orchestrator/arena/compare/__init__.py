"""What changed between two runs, and whether any of it is a regression."""

from dataclasses import dataclass, field

from arena.compare.changes import Change, exact_changes, interval_changes
from arena.compare.pairing import Group, pair_up
from arena.compare.sides import Side
from arena.compare.terms import changed_arenas, differing_models, differing_settings, version_changes
from arena.errors import InputError


@dataclass
class Comparison:
    before: Side
    after: Side
    groups: list[Group]
    changes: list[Change]  # regressions first
    versions: list[list[str]]
    incomparable: list[str]
    forced: bool
    remarks: list[str] = field(default_factory=list)

    @property
    def regressions(self) -> list[Change]:
        return [change for change in self.changes if change.verdict == "regression"]

    @property
    def exit_status(self) -> int:
        """A gate must not pass on runs that do not compare."""
        if self.regressions:
            return 1
        return InputError.exit_status if self.incomparable and not self.forced else 0


def compare(
    before: Side, after: Side, tolerance: float = 2.0, shared: bool = False, force: bool = False
) -> Comparison:
    """`tolerance` is the rise in tokens, in percent, that is still no regression."""
    incomparable = differing_models(before.manifest, after.manifest)
    if incomparable and not force:
        raise InputError(
            f"The runs are not comparable. {' '.join(incomparable)} --force compares them anyway."
        )
    incomparable += changed_arenas(before.manifest, after.manifest)
    groups = [group for group in pair_up(before, after) if group.pairs or not shared]
    if not any(group.pairs or group.missing for group in groups):
        raise InputError(f"{before.name} and {after.name} have no trial to compare.")
    remarks = differing_settings(before.manifest, after.manifest)
    is_live = "live" in (before.manifest.settings.mode, after.manifest.settings.mode)
    if is_live:
        remarks.append("A live model varies, so a regression is a change whose whole 95% interval is worse.")
    changes = []
    for group in groups:
        if not shared:
            changes += [
                Change.of(group, lost, "regression", "the trial is missing") for lost in group.missing
            ]
        changes += interval_changes(group, tolerance) if is_live else exact_changes(group, tolerance)
    if added := sum(len(group.added) for group in groups):
        remarks.append(f"{added:,} trials are new, and have nothing to be compared with.")
    changes.sort(key=lambda change: change.verdict != "regression")
    versions = version_changes(before.manifest, after.manifest)
    return Comparison(before, after, groups, changes, versions, incomparable, force, remarks)
