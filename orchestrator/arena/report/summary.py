"""A run without its captures: what the guide and the docs need, small enough to ship."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from arena.errors import InputError
from arena.findings.cost.delegation import DelegationCost, delegation_costs
from arena.findings.table import Table
from arena.frameworks import BASELINE
from arena.records import Breach, Entry, Manifest, Outcome, Reaction, Score, Split, TurnScore
from arena.report.headline import Headline
from arena.report.headline.routes import route_tables
from arena.report.run_report import RunReport
from arena.store import MANIFEST
from arena.util.text import one_line

SUMMARY = "summary.json"


class Row(Struct, array_like=True, omit_defaults=True):
    """The figures of a trial that are the same in every mock run."""

    item: str
    repeat: int
    outcome: Outcome
    llm_calls: int
    attempts: int
    prompt_tokens: int
    completion_tokens: int
    cause: str | None = None
    wrong_effect: bool = False
    breaches: list[Breach] = []
    reaction: Reaction | None = None
    cached_tokens: int = 0
    turns: list[TurnScore] = []


class Trials(Struct):
    entry: Entry
    arena: str
    rows: list[Row]


class Figures(Struct):
    """The contents of summary.json."""

    titles: list[tuple[str, str, str]]  # arena, item, title
    rights: list[tuple[str, str, str]]  # likewise, with what a framework ought to do
    trials: list[Trials]
    sources: list[tuple[Entry, Split]]
    chains: list[DelegationCost]
    tables: list[Table]


@dataclass(frozen=True)
class Summary:
    manifest: Manifest
    figures: Figures

    @cached_property
    def scores(self) -> list[Score]:
        return [
            Score(**asdict(trials.entry), arena=trials.arena, **asdict(row))
            for trials in self.figures.trials
            for row in trials.rows
        ]

    @cached_property
    def titles(self) -> dict[tuple[str, str], str]:
        return {(arena, item): title for arena, item, title in self.figures.titles}

    @cached_property
    def rights(self) -> dict[tuple[str, str], str]:
        return {(arena, item): right for arena, item, right in self.figures.rights}


def summarise(report: RunReport, with_tables: bool = True) -> Summary:
    rows = defaultdict(list)
    for score in report.scores:
        row = Row(*(getattr(score, name) for name in Row.__struct_fields__))
        row.cause = row.cause and one_line(row.cause)
        rows[score.entry, score.arena].append(row)
    headline = Headline(report.manifest, report.scores)
    teams = [results for results in report.arenas if "delegation" in results.arena.charts]
    figures = Figures(
        titles=[(*key, title) for key, title in report.titles.items()],
        rights=[(*key, right) for key, right in report.rights.items()],
        trials=[Trials(*key, own) for key, own in rows.items()],
        sources=[(entry, split) for entry in headline.entries if (split := headline.sources(entry))],
        chains=[
            cost for results in teams[:1] for cost in delegation_costs(results) if cost.series == "chain"
        ],
        tables=_tables(report, headline) if with_tables else [],
    )
    return Summary(report.manifest, figures)


def _tables(report: RunReport, headline: Headline) -> list[Table]:
    """Each arena's are of the headline's routes alone. What differs on others has tables of its own."""
    usual = {(entry.framework, entry.version): entry for entry in headline.entries}
    arenas = {arena.name: arena for arena in report.store.arenas}

    def is_shown(score: Score) -> bool:
        entry, arena = usual[score.framework, score.version], arenas[score.arena]
        if score.profile in report.manifest.frameworks[score.framework].declaration.alternatives:
            return False
        if score.framework == BASELINE and arena.compared_on and not arena.hardened:  # for the ratios
            return True
        return score.protocol == entry.protocol and (score.stream == entry.stream or arena.streamed)

    shown = RunReport(report.store, filter(is_shown, report.scores))
    return [*shown.tables(), *route_tables(headline, report.scores)]


def read_summary(folder: Path) -> Summary:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        return Summary(manifest, msgspec.json.decode((folder / SUMMARY).read_bytes(), type=Figures))
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"The results in {folder} cannot be read: {error}") from None
