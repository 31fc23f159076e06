"""Judges trials whose replies differ, by the 95% interval of each measure's change."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean

from arena.compare.rules.findings import Finding, Measure, TooFew, Trend, Verdict
from arena.compare.rules.pairing import Pair
from arena.findings.statistics import FEWEST_SAMPLES, mean_interval
from arena.records import Score

_WIDEST_DOUBT = 0.25  # a worse figure passes as noise only if its interval rules out a rise of this share

_SHARES: dict[Measure, Callable[[Score], float]] = {
    "% of trials lost": lambda score: 100 * (score.outcome != "passed"),
    "% of trials lost silently": lambda score: 100 * (score.outcome == "silent"),
}
_COSTS: dict[Measure, Callable[[Score], float]] = {
    "calls": lambda score: score.llm_calls,
    "prompt tokens": lambda score: score.prompt_tokens,
    "completion tokens": lambda score: score.completion_tokens,
}


def trends(pairs: list[Pair], tolerance: float) -> Iterator[tuple[Finding, Pair]]:
    """Each finding, with the pair that shows it best."""
    if 0 < len(pairs) < FEWEST_SAMPLES:
        yield TooFew("unjudged", len(pairs)), pairs[0]
    for name, measure in _SHARES.items():
        yield from _trend(pairs, name, measure, 0)
    # As in exact comparisons, a trial's cost is judged only where its outcome is the same.
    alike = [(old, new) for old, new in pairs if old.outcome == new.outcome]
    for name, measure in _COSTS.items():
        yield from _trend(alike, name, measure, 0 if name == "calls" else tolerance)


def _trend(
    pairs: list[Pair], name: Measure, measure: Callable[[Score], float], tolerance: float
) -> Iterator[tuple[Finding, Pair]]:
    by_item = defaultdict(list)
    for old, new in pairs:
        by_item[old.item].append(measure(new) - measure(old))
    # Items are the sample. With only a few, their repeats have to serve.
    if len(by_item) >= FEWEST_SAMPLES:
        differences = [fmean(repeats) for repeats in by_item.values()]
    else:
        differences = [difference for repeats in by_item.values() for difference in repeats]
    if not any(differences):
        return
    was = fmean(measure(old) for old, _ in pairs)
    change, spread = mean_interval(differences)
    margin = (spread or 0.0) if len(differences) >= FEWEST_SAMPLES else None
    allowed, whole = was * tolerance / 100, 100 if name in _SHARES else was
    verdict: Verdict = "change"
    if margin is not None and abs(change) - margin > allowed:
        verdict = "regression" if change > 0 else "improvement"
    elif change > allowed and (margin is None or change + margin > whole * _WIDEST_DOUBT):
        verdict = "unjudged"
    starkest = max(pairs, key=lambda pair: abs(measure(pair[1]) - measure(pair[0])))
    yield Trend(verdict, name, was, change, margin), starkest
