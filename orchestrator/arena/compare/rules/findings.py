"""What a comparison finds, as data. `wording` puts it into words."""

from dataclasses import dataclass
from typing import Literal

from arena.compare.text.lost_text import LostText
from arena.records import Score

Verdict = Literal["regression", "unjudged", "improvement", "change"]
GRAVEST_FIRST: list[Verdict] = ["regression", "unjudged", "improvement", "change"]
Measure = Literal[
    "calls",
    "attempts",
    "tool runs",
    "prompt tokens",
    "completion tokens",
    "% of trials lost",
    "% of trials lost silently",
]


@dataclass(frozen=True)
class Finding:
    verdict: Verdict


@dataclass(frozen=True)
class Missing(Finding):
    """The later run does not have the trial."""


@dataclass(frozen=True)
class Unpaired(Finding):
    """A conversation that only one of the runs has."""

    score: Score
    is_new: bool


@dataclass(frozen=True)
class Ending(Finding):
    old: Score
    new: Score


@dataclass(frozen=True)
class InvariantChange(Finding):
    invariant: str
    is_broken: bool


@dataclass(frozen=True)
class Count(Finding):
    measure: Measure
    was: int
    now: int
    source: str | None = None  # of prompt tokens: the field of `Split` that moved most


@dataclass(frozen=True)
class Recount(Finding):
    """The same requests have another estimate of their tokens, as they may under another wirearena."""

    was: int
    now: int


@dataclass(frozen=True)
class TextLoss(Finding):
    """One that the user has accepted is a mere change."""

    lost: LostText


@dataclass(frozen=True)
class TextUnknown(Finding):
    """The requests differ, and a side does not keep them."""


@dataclass(frozen=True)
class TooFew(Finding):
    """The model's replies differ, in a sample that cannot show whether they account for a change."""

    trials: int


@dataclass(frozen=True)
class Trend(Finding):
    """A measure over trials whose replies differ."""

    measure: Measure
    was: float
    change: float
    margin: float | None  # of the 95% interval. None: there are too few trials for one
