"""Whether a framework meets the needs: on what conditions, or else what blocks it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import get_args

from arena.findings.results import counted
from arena.frameworks import Declaration, Mechanism
from arena.guide.needs import TOGETHER, Needs
from arena.records import Entry, Score
from arena.report.losses import harm
from arena.report.summary import Summary


@dataclass
class Fit:
    blockers: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    # The ways to delegate in which the needs hold together. None: any will do.
    mechanisms: list[str] | None = None


def fit_of(summary: Summary, entry: Entry, needs: Needs) -> Fit:
    fit = Fit()
    scores = [s for s in summary.scores if (s.framework, s.version) == (entry.framework, entry.version)]
    for need, arena in needs.arenas.items():
        _try_arena(fit, need, entry, [score for score in scores if score.arena == arena])
    if needs.joint_item and not fit.blockers:
        trials = [
            s for s in scores if (s.arena, s.item, s.profile) == (TOGETHER, needs.joint_item, entry.profile)
        ]
        _try_together(fit, needs, [score for score in trials if score.protocol == entry.protocol])
    return fit


def declared_conditions(declaration: Declaration, in_use: set[str]) -> list[str]:
    """What its framework.toml says that a user of these features and this protocol must know."""
    return [text for subject, text in declaration.conditions.items() if in_use.issuperset(subject.split("+"))]


def _try_arena(fit: Fit, need: str, entry: Entry, scores: list[Score]) -> None:
    """One set-up must pass every item. An item that it cannot run is not passed."""
    by_setup = defaultdict(list)
    for score in scores:
        by_setup[score.entry].append(score)
    items = {score.item for score in scores}
    whole = [setup for setup, trials in by_setup.items() if {score.item for score in trials} == items]
    if not whole:
        fit.blockers.append(f"{need}: not measured")
        return

    def unmet(setup: Entry) -> list[Score]:
        return [score for score in by_setup[setup] if score.outcome != "passed"]

    best = min(whole, key=lambda setup: (len(unmet(setup)), len(_departures(setup, entry))))
    how = " ".join(_departures(best, entry))
    if not (left := unmet(best)):
        fit.conditions += [f"{need}: only {how}"] if how else []
        return
    # What the best set-up still loses is the blocker. The rest has a cure.
    worst = max(counted(left), key=harm, default=left[0])
    others = len({score.item for score in left}) - 1
    which = f"{worst.item} and {others} more" if others else worst.item
    what = f"loses {which}{f', even {how}' if how else ''}" if counted([worst]) else f"cannot run {which}"
    fit.blockers.append(f"{need}: it {what}: {worst.cause}")


def _departures(setup: Entry, entry: Entry) -> list[str]:
    """Streaming is left out, since an arena that needs it turns it on."""
    words = {"profile": "with --profile {}", "variant": "with --variant {}", "protocol": "on {}"}
    return [
        words[name].format(getattr(setup, name))
        for name in words
        if getattr(setup, name) != getattr(entry, name)
    ]


def _try_together(fit: Fit, needs: Needs, trials: list[Score]) -> None:
    is_team = needs.roles > 1
    ways = ([needs.mechanism] if needs.mechanism else get_args(Mechanism)) if is_team else ["default"]
    failed = {score.variant: score for score in trials if score.variant in ways and score.outcome != "passed"}
    working = [way for way in ways if way not in failed and any(score.variant == way for score in trials)]
    if working:
        fit.mechanisms = working if is_team else None
        return
    need = " and ".join([*needs.features, *([f"{needs.roles} roles"] if is_team else [])])
    # A loss says more than a way to delegate that it lacks.
    worst = max(counted(list(failed.values())), key=harm, default=next(reversed(failed.values()), None))
    way = f"by {worst.variant}, " if worst and is_team else ""
    fit.blockers.append(f"{need} together: {way}{worst.cause if worst else 'not measured'}")
