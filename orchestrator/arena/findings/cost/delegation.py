"""What each role, each unused delegate and each character of forwarded context costs."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean, linear_regression
from typing import Literal

from arena.arenas.format.model import Item
from arena.findings.results import ArenaResults, passed, without_variant
from arena.findings.table import Row, Table
from arena.records import Entry, Score

# The size of a chain is its roles; of unused, the delegates on offer; of forward, the context's characters.
Series = Literal["chain", "unused", "forward"]


@dataclass(frozen=True)
class DelegationCost:
    """Means over the passed trials of one item. The variant `default` is one agent doing all the work."""

    entry: Entry
    series: Series
    size: int
    calls: float
    prompt_tokens: float
    completion_tokens: float
    request_bytes: float


BySize = dict[int, DelegationCost]


def delegation_costs(results: ArenaResults) -> list[DelegationCost]:
    costs = []
    for entry, scores in results.by_entry.items():
        trials: defaultdict[tuple[Series, int], list[Score]] = defaultdict(list)
        for score in passed(scores):
            trials[_place(results, results.item(score))].append(score)
        for (series, size), alike in trials.items():
            names = ("llm_calls", "prompt_tokens", "completion_tokens", "request_bytes")
            means = (fmean(map(attrgetter(name), alike)) for name in names)
            costs.append(DelegationCost(entry, series, size, *means))
    return costs


def _place(results: ArenaResults, item: Item) -> tuple[Series, int]:
    handovers = [step.delegate for step in item.script if step.delegate]
    if context := sum(len(handover.context) for handover in handovers):
        return "forward", context
    idle = len(results.arena.roles_of(item)) - len(handovers) - 1
    return ("unused", idle) if idle > 0 else ("chain", len(handovers) + 1)


def law_of(calls: dict[int, float]) -> str | None:
    """The line through every point, such as "N+1" or "2N". Two points fit any line, so it takes three."""
    if len(calls) < 3:
        return None
    slope, intercept = map(round, linear_regression(list(calls), list(calls.values())))
    if all(slope * roles + intercept == count for roles, count in calls.items()):
        rising = {0: "", 1: "N"}.get(slope, f"{slope}N")
        return f"{rising}{intercept:+}".removesuffix("+0").removeprefix("+") or "0"
    # One role delegates nothing, so it may lie off the line.
    later = law_of({roles: count for roles, count in calls.items() if roles > 1}) if 1 in calls else None
    return later and f"{later} from 2"


def delegation_tables(results: ArenaResults) -> list[Table]:
    costs: defaultdict[tuple[Entry, Series], BySize] = defaultdict(dict)
    for cost in delegation_costs(results):
        costs[cost.entry, cost.series][cost.size] = cost
    lengths = sorted(
        {size for (_, series), by_size in costs.items() if series == "chain" for size in by_size}
    )
    chains, offers, contexts = [], [], []
    for entry in results.supported:
        if entry.variant == "default":
            continue
        chain = costs[entry, "chain"]
        if chain:
            chains.append(Row(entry, _chain(chain, lengths)))
        if costs[entry, "unused"] and 1 in chain:
            offers.append(Row(entry, _offer({0: chain[1]} | costs[entry, "unused"])))
        if len(costs[entry, "forward"]) > 1:
            contexts.append(
                Row(entry, _context(costs[entry, "forward"], costs[without_variant(entry), "forward"]))
            )
    return [
        results.table(
            "a chain of N roles",
            ["calls", "law", *(f"N={length}" for length in lengths)],
            chains,
            ["Model calls for each N, the line that they lie on, and a trial's prompt tokens."],
        ),
        results.table(
            "a delegate that is never used",
            ["first: tokens", "bytes", "each further: tokens", "bytes"],
            offers,
            ["What offering it adds to every request."],
        ),
        results.table(
            "forwarding 1,000 characters",
            ["prompt tokens", "one agent", "net", "net completion"],
            contexts,
            [
                "A tool's result must reach a second role. Net: less what one agent pays for it.",
                "Where a mechanism does not share results, the script has the model write the result out.",
                "A code agent could pass a variable in its place, which the script does not do.",
            ],
        ),
    ]


def _chain(chain: BySize, lengths: list[int]) -> list[str]:
    calls = " ".join(f"{chain[length].calls:g}" if length in chain else "-" for length in lengths)
    tokens = (f"{chain[length].prompt_tokens:,.0f}" if length in chain else "-" for length in lengths)
    return [calls, law_of({length: cost.calls for length, cost in chain.items()}) or "-", *tokens]


def _offer(offered: BySize) -> list[str]:
    first = {size: cost for size, cost in offered.items() if size <= 1}
    further = {size: cost for size, cost in offered.items() if size >= 1}
    return [
        _figure(_slope(part, measure), "+,.0f")
        for part in (first, further)
        for measure in (lambda c: c.prompt_tokens / c.calls, lambda c: c.request_bytes / c.calls)
    ]


def _context(own: BySize, alone: BySize) -> list[str]:
    alone = {size: alone[size] for size in own if size in alone}
    prompt, prompt_alone, written, written_alone = (
        _slope(side, attrgetter(name), per=1000)
        for name in ("prompt_tokens", "completion_tokens")
        for side in (own, alone)
    )
    nets = [
        None if total is None or base is None else total - base
        for total, base in ((prompt, prompt_alone), (written, written_alone))
    ]
    return [_figure(prompt, ",.0f"), _figure(prompt_alone, ",.0f"), *(_figure(net, "+z,.0f") for net in nets)]


def _slope(costs: BySize, measure: Callable[[DelegationCost], float], per: int = 1) -> float | None:
    if len(costs) < 2:
        return None
    return per * linear_regression(list(costs), list(map(measure, costs.values()))).slope


def _figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
