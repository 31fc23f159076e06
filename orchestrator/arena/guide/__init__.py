"""From a user's needs to the frameworks that meet them. Every claim is a figure of one run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from arena.errors import InputError
from arena.guide.fit import declared_conditions, fit_of
from arena.guide.hazards import Hazard, hazards_of, shared_by_all, warnings_of
from arena.guide.needs import TOGETHER, Needs
from arena.guide.projection import Projection, Projector, Unmeasured
from arena.report.headline import Headline
from arena.report.run_report import RunReport
from arena.report.summary import SUMMARY, Summary, read_summary, summarise
from arena.store import read_run

REFERENCE = Path(__file__).parent / "reference"
TIE = 0.05  # a default left out of a schema moves a cost by about this much


@dataclass(frozen=True)
class Candidate:
    framework: str
    label: str
    version: str
    projection: Projection
    conditions: list[str]  # what it takes to meet the needs
    hazards: list[Hazard]
    warnings: list[str]  # its harmful behaviours, in the headline's words
    rank: int = 1  # those that tie share one


@dataclass(frozen=True)
class Advice:
    needs: Needs
    basis: list[str]
    qualified: list[Candidate]  # the cheapest first, and by name within a tie
    ruled_out: dict[str, list[str]]  # the reasons, by label
    shared_hazards: list[Hazard]  # they tell no framework from another, so no candidate lists them
    not_measured: list[str]


def load_results(folder: Path) -> Summary:
    if (folder / SUMMARY).exists():
        return read_summary(folder)
    with read_run(folder) as store:
        return summarise(RunReport(store), with_tables=False)


def advise(summary: Summary, needs: Needs) -> Advice:
    headline = Headline(summary.manifest, summary.scores)
    _refuse_the_unmeasured(headline, needs)
    projector = Projector(summary, headline, needs)
    shared = shared_by_all([hazards_of(summary, headline, entry, None) for entry in headline.entries])
    qualified, ruled_out = [], {}
    for entry in headline.entries:
        label, fit = headline.labels[entry], fit_of(summary, entry, needs)
        try:
            projection = projector.project(entry, fit.mechanisms)
        except Unmeasured as reason:
            fit.blockers.append(str(reason))
        if fit.blockers:
            ruled_out[label] = fit.blockers
            continue
        in_use = {*needs.features, projection.protocol, projection.mechanism or "", "tools"}
        declared = declared_conditions(summary.manifest.frameworks[entry.framework].declaration, in_use)
        hazards = hazards_of(summary, headline, entry, projection.mechanism)
        hazards = [hazard for hazard in hazards if all(hazard.kind != other.kind for other in shared)]
        warnings = warnings_of(headline, entry, hazards)
        conditions = fit.conditions + declared
        qualified.append(
            Candidate(entry.framework, label, entry.version, projection, conditions, hazards, warnings)
        )
    basis = [_source(summary), *projector.basis()]
    not_measured = list(_not_measured(summary, needs, projector))
    return Advice(needs, basis, _ranked(qualified), ruled_out, shared, not_measured)


def _refuse_the_unmeasured(headline: Headline, needs: Needs) -> None:
    for need, arena in needs.arenas.items():
        if arena not in headline.arenas:
            raise InputError(
                f"These results cannot tell who meets the need {need!r}: they have no arena {arena}."
            )
    if needs.joint_item and TOGETHER not in headline.arenas:
        raise InputError(
            f"These results cannot tell who meets all needs at once: they have no arena {TOGETHER}."
        )


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    """A tie is with the cheapest of its group, so that small steps do not add up to a large one."""
    ranked: list[Candidate] = []
    cheapest = None
    for place, each in enumerate(sorted(candidates, key=lambda each: each.projection.cost), 1):
        if cheapest is None or each.projection.cost > cheapest.projection.cost * (1 + TIE):
            cheapest = replace(each, rank=place)
        ranked.append(replace(each, rank=cheapest.rank))
    return sorted(ranked, key=lambda each: (each.rank, each.label))


def _source(summary: Summary) -> str:
    mode, day = summary.manifest.settings.mode, summary.manifest.created[:10]
    return f"From {len(summary.scores):,} trials in {mode} mode, run on {day}."


def _not_measured(summary: Summary, needs: Needs, projector: Projector) -> Iterator[str]:
    if summary.manifest.settings.mode == "mock":
        yield "Answer quality, latency, and how often a real model errs: the model was scripted."
    yield "Your own prompts, tools and results, which add to every framework's tokens."
    if needs.roles > 1:
        yield "Delegation within this loop: the cost of a chain of roles was measured apart, and is added."
    yield from projector.not_measured()
    if all(entry.profile == "shipped" for entry in summary.manifest.entries):
        yield "Whether a setting removes a hazard: these results have each framework only as it ships."
    yield "Documentation, support, integrations, and any version but the one named."
