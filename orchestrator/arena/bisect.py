"""Finds the first release that `compare` holds to differ from a good one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from arena.compare import Comparison, compare
from arena.compare.rules.findings import Verdict
from arena.compare.rules.trial import Leeway
from arena.compare.sides import open_side
from arena.environments.releases import Release
from arena.environments.repin import Pins, Unresolvable
from arena.errors import HarnessError, InputError
from arena.records import Score
from arena.runner.request import RunRequest
from arena.runner.run import run
from arena.util.text import one_line

# A project's packages are published together, but not in the same second.
_SIBLINGS_WITHIN = timedelta(hours=6)


@dataclass
class Bisection:
    reference: str
    request: RunRequest  # for each release, less its framework and pins
    folder: Path
    leeway: Leeway
    say: Callable[[str], None]
    skipped: dict[str, str] = field(default_factory=dict)

    def narrow(self, releases: list[Release]) -> tuple[Release, Release] | None:
        """The last release like the first, and the next that could be run. None if the ends are alike."""
        good, bad = releases[0], releases[-1]
        if not (self._run(good) and self._run(bad)):
            version, cause = next(iter(self.skipped.items()))
            raise InputError(f"The adapter cannot drive {version}, so choose another end: {cause}")
        ends = self._compare(good, bad)
        if why := _why_unjudged(ends):
            raise InputError(f"{good.version} and {bad.version} cannot be compared: {why}")
        # An improvement on the way must not end the search for a regression.
        sought: Verdict = "regression" if ends.regressions else "improvement"
        if not self._report(bad, ends, sought):
            return None
        while len(releases) > 2:
            middle = len(releases) // 2
            comparison = self._compare(good, releases[middle]) if self._run(releases[middle]) else None
            if comparison and (why := _why_unjudged(comparison)):
                self._skip(releases[middle], why)
            if comparison is None or releases[middle].version in self.skipped:
                releases = releases[:middle] + releases[middle + 1 :]
            elif self._report(releases[middle], comparison, sought):
                releases = releases[: middle + 1]
            else:
                releases = releases[middle:]
        return releases[0], releases[1]

    def run_of(self, release: Release) -> Path:
        return self.folder / release.version

    def _compare(self, good: Release, release: Release) -> Comparison:
        with open_side(self.run_of(good)) as before, open_side(self.run_of(release)) as after:
            return compare(before, after, self.leeway)

    def _report(self, release: Release, comparison: Comparison, sought: Verdict) -> bool:
        changes = comparison.with_verdict(sought)
        found = f"differs, as in {changes[0].item}, {changes[0].what}" if changes else f"no {sought}"
        self.say(f"{release.version}: {found}")
        return bool(changes)

    def _run(self, release: Release) -> bool:
        """False where the release does not resolve or the adapter cannot drive it. That is not its fault."""
        as_of = (release.date + _SIBLINGS_WITHIN).isoformat() if release.date else None
        frameworks = [f"{self.reference}@{release.version}"]
        request = replace(self.request, frameworks=frameworks, pins=Pins(as_of=as_of))
        try:
            why = _why_undriven(run(request, self.run_of(release)).scores)
        except (Unresolvable, HarnessError) as error:
            why = str(error)
        if why is not None:
            self._skip(release, why)
        return why is None

    def _skip(self, release: Release, why: str) -> None:
        self.skipped[release.version] = one_line(why)
        self.say(f"{release.version}: skipped. {self.skipped[release.version]}")


def _why_unjudged(comparison: Comparison) -> str | None:
    if comparison.exit_status != InputError.exit_status:
        return None
    unjudged = (change.what for change in comparison.with_verdict("unjudged"))
    return " ".join([*comparison.untested, *comparison.incomparable, *unjudged])


def _why_undriven(scores: list[Score]) -> str | None:
    for score in scores:
        if score.outcome == "harness_error" or (score.outcome != "unsupported" and not score.attempts):
            return score.cause or score.outcome
    return None
