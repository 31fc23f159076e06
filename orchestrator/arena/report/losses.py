"""A framework's lost items, the worst first, with alike ones told once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Final, Literal

from arena.findings.harm import harm_of
from arena.findings.results import counted
from arena.records import Outcome, Score

Ending = Literal[Outcome, "wrong effect"]
WRONG_EFFECT: Final = "wrong effect"


def harm(score: Score) -> int:
    """How bad a counted trial is: 0 if no loss is known, and the higher the worse."""
    return 0 if score.outcome in ("passed", "unknown") else harm_of(score).severity


def ending(score: Score) -> Ending:
    """The outcome, unless a wrong effect matters more."""
    return WRONG_EFFECT if score.wrong_effect else score.outcome


def alike_losses(scores: Iterable[Score], titles: Mapping[tuple[str, str], str]) -> list[list[Score]]:
    """Groups the losses that share an entry, an arena, an ending and a title, the worst group first."""
    groups = defaultdict(list)
    for score in filter(harm, counted(list(scores))):
        groups[score.entry, score.arena, ending(score), titles.get((score.arena, score.item))].append(score)
    return sorted(groups.values(), key=lambda alike: -harm(alike[0]))
