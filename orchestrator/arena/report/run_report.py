"""A run's scores in order, and the tables made from them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain

from arena.findings import tables_of
from arena.findings.results import ArenaResults, label_entries
from arena.findings.table import Subject, Table
from arena.records import Entry, Score
from arena.report.footprint import footprint_table
from arena.scoring.traffic import ScoredTraffic
from arena.store import Store
from arena.util.text import one_line
from arena_gateway.capture import Capture
from arena_worker.job import Result

MOCK_CAVEAT = (
    "The model was scripted. A mock pass rate shows that a framework carried the script through; "
    "it is no measure of answer quality."
)


class RunReport:
    def __init__(self, store: Store, scores: Iterable[Score] | None = None) -> None:
        self.store = store
        self.manifest = store.manifest
        self.labels = label_entries(self.manifest.entries)
        self.traffic: ScoredTraffic | None = None
        if self.manifest.is_traffic and (recorded := next(store.scores(), None)):
            self.traffic = ScoredTraffic(recorded, store.exchanges())
            scores = [self.traffic.whole]
        self.conversations = self.traffic.conversations if self.traffic else []
        arena_order = {arena.name: index for index, arena in enumerate(store.arenas)}
        entry_order = {entry: index for index, entry in enumerate(self.manifest.entries)}
        item_order = {(a.name, item.id): index for a in store.arenas for index, item in enumerate(a.items)}
        try:
            self.scores = sorted(
                store.scores() if scores is None else scores,
                key=lambda s: (
                    arena_order[s.arena],
                    entry_order[s.entry],
                    item_order[s.arena, s.item],
                    s.repeat,
                ),
            )
        except KeyError:
            raise store.mismatch() from None

    def evidence(self, score: Score) -> tuple[Capture, list[Result]]:
        """Of a trial, or of one conversation in a program's traffic."""
        if self.traffic and score.item != self.traffic.whole.item:
            return Capture(self.traffic.exchanges(score)), []
        return self.store.evidence(score)

    @cached_property
    def arenas(self) -> list[ArenaResults]:
        grouped: defaultdict[str, defaultdict[Entry, list[Score]]] = defaultdict(lambda: defaultdict(list))
        for score in self.scores:
            grouped[score.arena][score.entry].append(score)
        return [
            ArenaResults(arena, dict(grouped[arena.name]), self.labels, self.store, self.traffic)
            for arena in self.store.arenas
            if arena.name in grouped
        ]

    @cached_property
    def titles(self) -> dict[tuple[str, str], str]:
        """By arena and item, for the items that have one. A conversation's is how it opens."""
        if traffic := self.traffic:
            openings = ((each, traffic.conversation(each).opening) for each in self.conversations)
            return {(each.arena, each.item): one_line(text, 80) for each, text in openings}
        return {(a.name, item.id): item.title for a in self.store.arenas for item in a.items if item.title}

    @cached_property
    def rights(self) -> dict[tuple[str, str], str]:
        """What a framework ought to do, by arena and item, for the items that say."""
        return {(a.name, item.id): item.right for a in self.store.arenas for item in a.items if item.right}

    @cached_property
    def tables_by_arena(self) -> dict[str, list[Table]]:
        return {results.arena.name: tables_of(results) for results in self.arenas}

    def closing_tables(self) -> list[Table]:
        """Those that are of no one arena."""
        footprint = replace(footprint_table(self.manifest), varies=True)
        return [table for table in [self._breaches(), self._settings(), footprint] if table.rows]

    def tables(self) -> list[Table]:
        return [*chain.from_iterable(self.tables_by_arena.values()), *self.closing_tables()]

    def remarks(self) -> list[str]:
        remarks = [MOCK_CAVEAT] if self.manifest.settings.mode == "mock" else []
        if self.manifest.settings.mode != "mock" and (model := self.manifest.settings.model):
            remarks.append(f"The model was {model}, in {self.manifest.settings.mode} mode.")
        if missing := self.manifest.planned_trials - len(self.scores):
            remarks.append(f"The run is not finished: {missing:,} trials are missing. --resume runs them.")
        if errors := sum(score.outcome == "harness_error" for score in self.scores):
            remarks.append(f"{errors:,} trials ended in a harness error, and count against no framework.")
        return remarks

    def _breaches(self) -> Table:
        rows: dict[tuple[Entry, str, bool], list[str]] = {}
        for score in self.scores:
            for breach in score.breaches:
                reasons = self.manifest.frameworks[score.framework].declaration.breaks
                why = f"NOT DECLARED, so the run fails. See {score.item}."
                if breach.declared:
                    why = reasons.get(breach.invariant, "Its own MCP client does this.")
                rows.setdefault(
                    (score.entry, breach.invariant, breach.declared),
                    [self.labels[score.entry], breach.invariant, breach.detail, why],
                )
        columns, subjects = (
            ["framework", "invariant", "on the wire", "why"],
            [Subject(key[0]) for key in rows],
        )
        return Table("Invariants broken", columns, list(rows.values()), row_subjects=subjects)

    def _settings(self) -> Table:
        rows = [
            [name, "; ".join(f"{control}: {how}" for control, how in record.declaration.settings.items())]
            for name, record in self.manifest.frameworks.items()
            if record.declaration.settings
        ]
        subjects = [Subject(Entry(framework=name)) for name, _ in rows]
        note = "Unless noted, each sets the model and temperature. Telemetry is off; all else is as shipped."
        return Table("What the adapters set", ["framework", "settings"], rows, [note], row_subjects=subjects)
