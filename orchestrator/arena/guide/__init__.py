"""From a user's needs to the frameworks that meet them. Every claim is a figure of one run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.findings.results import all_passed, counted, passed_of
from arena.guide.hazards import Hazard, hardened, hazards_of, shared_by_all
from arena.guide.needs import Needs
from arena.guide.projection import Projection, Projector, Unmeasured
from arena.records import Entry
from arena.report.headline import Headline
from arena.report.run_report import RunReport
from arena.report.summary import SUMMARY, Summary, read_summary, summarise
from arena.store import read_run

REFERENCE = Path(__file__).parent / "reference"


@dataclass(frozen=True)
class Candidate:
    framework: str
    label: str
    version: str
    projection: Projection
    conditions: list[str]  # what it takes to meet the needs
    hazards: list[Hazard]


@dataclass(frozen=True)
class Advice:
    needs: Needs
    basis: list[str]
    qualified: list[Candidate]  # the cheapest first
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
    for need, arena in needs.arenas.items():
        if arena not in headline.arenas:
            raise InputError(
                f"These results cannot tell who meets the need {need!r}: they have no arena {arena}."
            )
    projector = Projector(summary, headline, needs)
    shared = shared_by_all([hazards_of(summary, headline, entry, None) for entry in headline.entries])
    qualified, ruled_out = [], {}
    for entry in headline.entries:
        reasons, conditions = _judge(headline, entry, needs)
        try:
            projection = projector.project(entry)
        except Unmeasured as reason:
            reasons.append(str(reason))
        if reasons:
            ruled_out[headline.labels[entry]] = reasons
            continue
        hazards = hazards_of(summary, headline, entry, projection.mechanism)
        hazards = [hazard for hazard in hazards if all(hazard.kind != other.kind for other in shared)]
        label = headline.labels[entry]
        qualified.append(Candidate(entry.framework, label, entry.version, projection, conditions, hazards))
    qualified.sort(key=lambda candidate: candidate.projection.rank)
    basis = [_source(summary), *projector.basis()]
    not_measured = list(_not_measured(summary, headline, needs, projector))
    return Advice(needs, basis, qualified, ruled_out, shared, not_measured)


def _judge(headline: Headline, entry: Entry, needs: Needs) -> tuple[list[str], list[str]]:
    """Why it fails the needs, and on what conditions it meets them."""
    reasons, conditions = [], []
    for need, arena in needs.arenas.items():
        trials = headline.trials(entry, arena)
        if all_passed(trials):
            continue
        if all_passed(headline.trials(hardened(entry), arena)):
            conditions.append(f"{need}: only with --profile hardened")
        elif lost := [score for score in counted(trials) if score.outcome != "passed"]:
            reasons.append(f"{need}: passed {passed_of(trials)}. {lost[0].item}: {lost[0].cause}")
        else:
            reasons.append(f"{need}: {trials[0].cause if trials else 'not measured'}")
    return reasons, conditions


def _source(summary: Summary) -> str:
    mode, day = summary.manifest.settings.mode, summary.manifest.created[:10]
    return f"From {len(summary.scores):,} trials in {mode} mode, run on {day}."


def _not_measured(summary: Summary, headline: Headline, needs: Needs, projector: Projector) -> Iterator[str]:
    if summary.manifest.settings.mode == "mock":
        yield "Answer quality, latency, and how often a real model errs: the model was scripted."
    yield "Your own prompts, tools and results, which add to every framework's tokens; and cache discounts."
    if needs.roles > 1:
        yield "Delegation within this loop: the cost of a chain of roles was measured apart, and is added."
    if not projector.is_priced:
        yield f"Dollars: no list price is known for {needs.model}, so the order is by tokens."
    by_protocol = defaultdict(list)
    for entry in headline.entries:
        by_protocol[entry.protocol].append(entry.framework)
    for protocol, names in list(by_protocol.items())[1:]:
        yield f"{', '.join(names)} on {needs.model}: its tokens were counted on the protocol {protocol}."
    if all(entry.profile == "shipped" for entry in summary.manifest.entries):
        yield "Whether a setting removes a hazard: these results have each framework only as it ships."
    yield "Documentation, support, integrations, and any version but the one named."
