"""A framework's lost items, the worst first, with alike ones told once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from arena.findings.results import counted
from arena.records import Outcome, Score

# From best to worst. A loss that nobody is told of is the worst.
BY_HARM: list[Outcome] = ["passed", "failed", "raised", "timed_out", "crashed", "silent"]


def harm(score: Score) -> int:
    return BY_HARM.index(score.outcome)


def alike_losses(scores: Iterable[Score], titles: Mapping[tuple[str, str], str]) -> list[list[Score]]:
    """Losses are alike if their entry, arena, outcome and item's title are."""
    groups = defaultdict(list)
    for score in counted(list(scores)):
        if score.outcome != "passed":
            groups[score.entry, score.arena, score.outcome, titles.get((score.arena, score.item))].append(
                score
            )
    return sorted(groups.values(), key=lambda alike: -harm(alike[0]))
