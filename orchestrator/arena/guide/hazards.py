"""What a framework lost in the run, and how to see it happen."""

from dataclasses import dataclass
from typing import get_args

from msgspec.structs import replace

from arena.findings.harm import Harm, harm_of
from arena.findings.results import all_passed, counted
from arena.frameworks import Cure, Mechanism
from arena.records import Entry, Outcome, Score
from arena.report.headline import Headline
from arena.report.headline.behaviours import BEHAVIOURS, HISTORY, Behaviour
from arena.report.losses import alike_losses, harm
from arena.report.summary import Summary
from arena.report.trial.reproduce import reproduce


@dataclass(frozen=True)
class Hazard:
    harm: Harm
    outcome: Outcome
    arena: str
    items: list[str]
    title: str
    cause: str
    right: str | None  # what a framework ought to do
    command: str | None
    hardened_passes: bool | None  # None: not measured
    cures: list[str]  # the settings that each passed it alone

    @property
    def kind(self) -> tuple[Harm, str, str]:
        return self.harm, self.arena, self.title


def hardened(entry: Entry) -> Entry:
    return replace(entry, profile="hardened")


def hazards_of(summary: Summary, headline: Headline, entry: Entry, mechanism: str | None) -> list[Hazard]:
    """What an entry lost, the worst first, less its losses in ways to delegate that will not be used."""
    unused = set(get_args(Mechanism)) - {mechanism}
    variants = [
        other
        for other in summary.manifest.entries
        if replace(other, variant=entry.variant) == entry and other.variant not in unused
    ]
    trials = [score for variant in variants for score in headline.trials(variant)]
    return [_hazard(summary, headline, alike) for alike in alike_losses(trials, summary.titles)]


def warnings_of(headline: Headline, entry: Entry, hazards: list[Hazard]) -> list[str]:
    """In the headline's words, the worst first. Without all its items, only the worst hazard's title."""
    if len(headline.behaviours) < len(BEHAVIOURS):
        return [f"{hazard.title}: a {hazard.harm}" for hazard in hazards[:1]]

    def severity(behaviour: Behaviour) -> int:
        return max(map(harm, counted(headline.behind(behaviour, entry))), default=0)

    # Lost history comes first, since it is what makes a framework look cheap.
    worst_first = sorted(
        headline.behaviours, key=lambda each: (each is HISTORY, severity(each)), reverse=True
    )
    words = {behaviour.name: headline.word(behaviour, entry) for behaviour in worst_first}
    return [
        name if word.text == "yes" else f"{name}: {word.text}"
        for name, word in words.items()
        if word.is_harmful
    ]


def shared_by_all(hazards: list[list[Hazard]]) -> list[Hazard]:
    """Of several frameworks' hazards, those that each has alike and that no hardened profile cures."""
    if len(hazards) < 2:
        return []
    common = set.intersection(*({hazard.kind for hazard in each} for each in hazards))
    return [
        hazard
        for hazard in hazards[0]
        if hazard.kind in common
        and not any(other.hardened_passes for each in hazards for other in each if other.kind == hazard.kind)
    ]


def _hazard(summary: Summary, headline: Headline, alike: list[Score]) -> Hazard:
    first, items = alike[0], list(dict.fromkeys(score.item for score in alike))
    retried = [s for s in counted(headline.trials(hardened(first.entry), first.arena)) if s.item in items]
    cures = summary.manifest.frameworks[first.framework].declaration.hardened
    passes = all(score.outcome == "passed" for score in retried) if retried else None
    if not passes and not cures:  # its hardened profile sets nothing, so there was no cure to try
        passes = None

    def is_proved(cure: Cure) -> bool:
        alone = headline.trials(replace(first.entry, profile=cure.profile), first.arena)
        return bool(cure.id or len(cures) == 1) and all_passed([s for s in alone if s.item == first.item])

    title = summary.titles.get((first.arena, first.item), first.item)
    return Hazard(
        harm=harm_of(first),
        outcome=first.outcome,
        arena=first.arena,
        items=items,
        title=title if first.variant == "default" else f"{title} ({first.variant})",
        cause=first.cause or "",
        right=summary.rights.get((first.arena, first.item)),
        command=reproduce(summary.manifest, first),
        hardened_passes=passes,
        cures=[cure.setting for cure in cures if first.item in cure.cures and is_proved(cure)],
    )
