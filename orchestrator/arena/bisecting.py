"""Finds the first release whose outcomes, calls or tokens differ from those of a good one."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from arena.errors import InputError
from arena.records import Score
from arena.releases import Release
from arena.report.text import one_line
from arena.store import MANIFEST, read_run

# A project's packages are published together, but not in the same second.
_SIBLINGS_WITHIN = timedelta(hours=6)

Trials = dict[tuple[object, ...], Score]


@dataclass
class Bisection:
    reference: str
    run_options: Sequence[str]
    folder: Path
    tolerance: float  # percent
    say: Callable[[str], None]
    skipped: dict[str, str] = field(default_factory=dict)

    def narrow(self, releases: list[Release]) -> tuple[Release, Release] | None:
        """The last release like the first, and the next that could be run. None if the ends are alike."""
        good, bad = self._trials(releases[0]), self._trials(releases[-1])
        if good is None or bad is None:
            version, why = next(iter(self.skipped.items()))
            raise InputError(f"The adapter cannot drive {version}, so choose another end: {why}")
        if not self._report(releases[-1], good, bad):
            return None
        while len(releases) > 2:
            middle = len(releases) // 2
            trials = self._trials(releases[middle])
            if trials is None:
                releases = releases[:middle] + releases[middle + 1 :]
            else:
                releases = (
                    releases[: middle + 1]
                    if self._report(releases[middle], good, trials)
                    else releases[middle:]
                )
        return releases[0], releases[1]

    def run_of(self, release: Release) -> Path:
        return self.folder / release.version

    def _report(self, release: Release, good: Trials, trials: Trials) -> bool:
        changes = [self._change(good[key], trials[key]) for key in good if key in trials]
        change = next(filter(None, changes), None)
        self.say(f"{release.version}: " + (f"differs, as in {change}" if change else "the same"))
        return change is not None

    def _change(self, before: Score, after: Score) -> str | None:
        if before.outcome != after.outcome:
            return f"{before.item}, {before.outcome} and now {after.outcome}"
        if before.llm_calls != after.llm_calls:
            return f"{before.item}, {before.llm_calls} calls and now {after.llm_calls}"
        if abs(after.prompt_tokens - before.prompt_tokens) > before.prompt_tokens * self.tolerance / 100:
            return f"{before.item}, {before.prompt_tokens:,} tokens and now {after.prompt_tokens:,}"
        return None

    def _trials(self, release: Release) -> Trials | None:
        """None where the release does not resolve or the adapter cannot drive it. That is not its fault."""
        run = self.run_of(release)
        dated = [f"--as-of={(release.date + _SIBLINGS_WITHIN).isoformat()}"] if release.date else []
        options = [
            f"--framework={self.reference}@{release.version}",
            *dated,
            f"--out={run}",
            *self.run_options,
        ]
        done = subprocess.run(
            [sys.executable, "-m", "arena", "run", *options], capture_output=True, text=True
        )
        why: str | None = done.stderr
        if (run / MANIFEST).exists():
            with read_run(run) as store:
                scores = list(store.scores())
                why = done.stderr if len(scores) < store.manifest.planned_trials else _why_undriven(scores)
            if why is None:
                return {(s.variant, s.profile, s.protocol, s.stream, s.arena, s.item): s for s in scores}
        elif "Could not resolve" not in done.stderr:
            raise InputError(done.stderr.removeprefix("Error: ").strip())
        self.skipped[release.version] = one_line(why or "")
        self.say(f"{release.version}: skipped. {self.skipped[release.version]}")
        return None


def _why_undriven(scores: list[Score]) -> str | None:
    for score in scores:
        if score.outcome == "harness_error" or (score.outcome != "unsupported" and not score.attempts):
            return score.cause or score.outcome
    return None
