"""For a real model, or repeated trials: pass rates with intervals, latency and cost."""

import math
from collections import defaultdict
from statistics import fmean, median

from arena.findings.results import ArenaResults, counted, dollars, passed_of, share
from arena.findings.statistics import mean_interval, pass_all, rate_interval
from arena.findings.table import Column, Row, Subject, Table
from arena.frameworks import BASELINE
from arena.records import Entry, Score

_MOST_FLIPS = 40


def scorecard(results: ArenaResults) -> list[Table]:
    settings = results.store.manifest.settings
    rates, speeds, flips = [], [], []
    for entry, scores in results.by_entry.items():
        trials, own = counted(scores), passes_by_item(scores)
        if not trials:
            continue
        baseline = (
            {} if scores is results.baseline_for(entry) else passes_by_item(results.baseline_for(entry))
        )
        rate, low, high = rate_interval(list(own.values()))
        every_time = pass_all(list(own.values()), settings.repeat)
        always = "-" if every_time is None else f"{every_time:.0%}"
        interval = f"{low:.0%} to {high:.0%}"
        cells = [passed_of(scores), f"{rate:.0%}", interval, always, _difference(own, baseline)]
        rates.append(Row(entry, cells))
        seconds = sorted(trial.seconds for trial in trials)
        costs = [trial.cost for trial in trials if trial.prompt_tokens]
        slow = seconds[math.ceil(0.95 * len(seconds)) - 1]
        passes = sum(trial.outcome == "passed" for trial in trials)
        speeds.append(
            Row(entry, [f"{median(seconds):.2f}", f"{slow:.2f}", dollars(costs), dollars(costs, passes)])
        )
        for item, passed in own.items():
            other = baseline.get(item)
            if len(set(passed)) > 1 or (other and fmean(other) != fmean(passed)):
                flips.append(Row(entry, [item, share(passed), share(other or [])], item))
    notes = [
        f"Intervals are 95%, over items. pass^{settings.repeat}: every trial of an item passes.",
        "Differences are in percentage points, paired by item.",
    ]
    prices = ["Cost is at list prices, over all counted trials; - where the model has no known price."]
    if settings.mode == "replay":
        prices.append("This is a replay: the cost is the recording's, and the seconds are this run's.")
    more = [f"And {len(flips) - _MOST_FLIPS} more."] if len(flips) > _MOST_FLIPS else []
    columns = ["passed", "rate", "interval", f"pass^{settings.repeat}", f"against {BASELINE}"]
    of_baseline = Column(BASELINE, Subject(Entry(framework=BASELINE)))
    return [
        results.table("scorecard", columns, rates, notes),
        results.table("latency and cost", ["median s", "p95 s", "cost", "per pass"], speeds, prices),
        results.table("items that flipped", ["item", "passed", of_baseline], flips[:_MOST_FLIPS], more),
    ]


def passes_by_item(scores: list[Score]) -> dict[str, list[bool]]:
    by_item = defaultdict(list)
    for score in counted(scores):
        by_item[score.item].append(score.outcome == "passed")
    return dict(by_item)


def _difference(own: dict[str, list[bool]], baseline: dict[str, list[bool]]) -> str:
    differences = [100 * (fmean(own[item]) - fmean(baseline[item])) for item in own if item in baseline]
    if not differences:
        return "-"
    mean, margin = mean_interval(differences)
    return f"{mean:+.0f}" + (f" ± {margin:.0f}" if margin else "")
