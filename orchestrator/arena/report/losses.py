"""A framework's lost items, the worst first, with alike ones told once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from arena.findings.recovery.cures import HARMS, harm_of
from arena.findings.results import counted
from arena.records import Score

WRONG_EFFECT = HARMS[0]


def harm(score: Score) -> int:
    """Of a counted trial: 0 if it passed, and the higher the worse."""
    return 0 if score.outcome == "passed" else len(HARMS) - HARMS.index(harm_of(score))


def ending(score: Score) -> str:
    """The outcome, unless a wrong effect matters more."""
    return WRONG_EFFECT if score.wrong_effect else score.outcome


def alike_losses(scores: Iterable[Score], titles: Mapping[tuple[str, str], str]) -> list[list[Score]]:
    """Losses are alike if their entry, arena, ending and item's title are."""
    groups = defaultdict(list)
    for score in filter(harm, counted(list(scores))):
        groups[score.entry, score.arena, ending(score), titles.get((score.arena, score.item))].append(score)
    return sorted(groups.values(), key=lambda alike: -harm(alike[0]))
