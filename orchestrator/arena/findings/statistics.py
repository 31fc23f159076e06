"""95% intervals for pass rates and their differences. Items are the sample: an item's repeats are alike."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev, variance

_Z = NormalDist().inv_cdf(0.975)
FEWEST_SAMPLES = 4


def rate_interval(by_item: Sequence[Sequence[bool]]) -> tuple[float, float, float]:
    """The mean of the items' pass rates, with Wilson's bounds at the effective number of trials."""
    rates = [fmean(trials) for trials in by_item]
    rate, size = fmean(rates), float(len(rates))
    if len(rates) > 1 and (spread := variance(rates) / len(rates)):
        size = min(max(size, rate * (1 - rate) / spread), sum(map(len, by_item)))
    centre = rate + _Z**2 / (2 * size)
    margin = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return rate, max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale)


def pass_all(by_item: Sequence[Sequence[bool]], k: int) -> float | None:
    """pass^k: the chance that k trials of an item all pass."""
    chances = [
        math.comb(sum(trials), k) / math.comb(len(trials), k) for trials in by_item if len(trials) >= k
    ]
    return fmean(chances) if chances else None


def mean_interval(differences: Sequence[float]) -> tuple[float, float | None]:
    """The mean, and Student's margin. There is none for a few values, or for values that are all the same."""
    count = len(differences)
    if count < FEWEST_SAMPLES or not (spread := stdev(differences)):
        return fmean(differences), None
    return fmean(differences), _student(count - 1) * spread / math.sqrt(count)


def _student(freedom: int) -> float:
    """The t quantile, by its series in the normal one: within 1% from three degrees of freedom."""
    z = _Z
    terms = [
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    ]
    return sum(term / freedom**power for power, term in enumerate(terms))
