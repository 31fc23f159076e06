"""The figures of the charts. Each framework has a small chart of its own, so none is told apart by colour."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import astuple

from arena.arenas.format.model import Chart
from arena.findings.cost.delegation import delegation_costs
from arena.findings.cost.growth import growth_curves
from arena.findings.recovery.transport import RetryTimeline, retry_timelines
from arena.findings.results import ArenaResults, with_traits, without_variant
from arena.frameworks import BASELINE
from arena.records import Entry
from arena.report.headline import Headline
from arena.report.page.links import Links
from arena.report.run_report import RunReport

_MOST_FIGURES = 12


@dataclass(frozen=True)
class Bar:
    label: str
    link: str
    parts: tuple[int, ...]  # as in Split


@dataclass(frozen=True)
class Line:
    name: str
    link: str
    points: list[tuple[int, float]]
    style: str  # a CSS class


@dataclass(frozen=True)
class Curves:
    """Small charts, by the label of each."""

    title: str
    x_name: str
    panels: dict[str, list[Line]]
    share_a_scale: bool = True

    def limits(self, label: str) -> tuple[int, float]:
        panels = self.panels.values() if self.share_a_scale else [self.panels[label]]
        points = [point for lines in panels for line in lines for point in line.points]
        return max(2, *(x for x, _ in points)), max(1, *(y for _, y in points))


@dataclass(frozen=True)
class Retries:
    title: str
    rows: list[tuple[str, str, RetryTimeline]]  # label, link, timeline

    @property
    def seconds(self) -> float:
        return max([0.1, *(attempt.started for *_, each in self.rows for attempt in each.attempts)])


def cost_bars(headline: Headline, links: Links) -> list[Bar]:
    bars = [
        Bar(
            with_traits(headline.labels[entry].partition(" ")[0], entry),
            links.to([entry], headline.cost_arena),
            astuple(split),
        )
        # Tokens compare only on one protocol, so the baseline is shown on each.
        for entry in dict.fromkeys(
            [*headline.entries, *filter(None, map(headline.baseline_of, headline.entries))]
        )
        if (split := headline.sources(entry))
    ]
    return sorted(bars, key=lambda bar: sum(bar.parts))


def growth_figures(report: RunReport, links: Links) -> list[Curves]:
    figures = []
    for results in _with_chart(report, "growth"):
        by_item: defaultdict[str, dict[Entry, list[tuple[int, float]]]] = defaultdict(dict)
        for curve in growth_curves(results):
            if curve.prompt_tokens:
                by_item[curve.item][curve.entry] = list(enumerate(curve.prompt_tokens, 1))
        for item, curves in by_item.items():
            panels = {}
            for entry, points in curves.items():
                lines = [Line("last request", links.to([entry], results.arena.name, [item]), points, "own")]
                other = next((score.entry for score in results.baseline_for(entry)), entry)
                if other != entry and other in curves:
                    link = links.to([other], results.arena.name, [item])
                    lines.append(Line(BASELINE, link, curves[other], "default"))
                panels[results.labels[entry]] = lines
            figures.append(Curves(report.titles.get((results.arena.name, item), item), "request", panels))
    return figures[:_MOST_FIGURES]


def delegation_figures(report: RunReport, links: Links) -> list[Curves]:
    figures = []
    for results in _with_chart(report, "delegation"):
        chains: defaultdict[Entry, list[tuple[int, float]]] = defaultdict(list)
        for cost in delegation_costs(results):
            if cost.series == "chain":
                chains[cost.entry].append((cost.size, cost.prompt_tokens))
        panels = defaultdict(list)
        for entry, points in chains.items():
            name = "one agent" if entry.variant == "default" else entry.variant
            line = Line(name, links.to([entry], results.arena.name), sorted(points), entry.variant)
            panels[results.label(without_variant(entry))].append(line)
        if panels:
            figures.append(Curves("A chain of roles", "roles", dict(panels), share_a_scale=False))
    return figures


def retry_figures(report: RunReport, links: Links) -> list[Retries]:
    figures = []
    for results in _with_chart(report, "retries"):
        arena, by_item = results.arena.name, defaultdict(list)
        for each in retry_timelines(results):
            by_item[each.item].append(
                (results.labels[each.entry], links.to([each.entry], arena, [each.item]), each)
            )
        figures += [Retries(report.titles.get((arena, item), item), rows) for item, rows in by_item.items()]
    # Those with the most to see come first.
    figures.sort(key=lambda figure: -sum(len(timeline.attempts) for *_, timeline in figure.rows))
    return figures[:_MOST_FIGURES]


def _with_chart(report: RunReport, chart: Chart) -> Iterator[ArenaResults]:
    return (results for results in report.arenas if chart in results.arena.charts)
