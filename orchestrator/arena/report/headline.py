"""One row a framework: how do they differ?"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from msgspec.structs import astuple, replace

from arena.findings.results import all_passed, counted, label_entries, mean_of, passed, passed_of, ratio_of
from arena.findings.table import Subject, Table
from arena.frameworks import BASELINE
from arena.records import Entry, Manifest, Score, Split
from arena.report.losses import WRONG_EFFECT, Ending, ending

TITLE = "Headline"
COST_ARENA = "tool_use"
# The arena that tests each.
CAPABILITIES = {
    "pause": "human_in_the_loop",
    "survives a kill": "durable_state",
    "guard": "boundary_response",
}

_prompt_tokens = attrgetter("prompt_tokens")


@dataclass(frozen=True)
class Column:
    name: str
    cell: Callable[[Entry], str]
    # The trials behind it. None: any.
    arena: str | None = None
    ending: Ending | None = None
    is_of_trials: bool = True
    is_capability: bool = False


class Headline:
    def __init__(self, manifest: Manifest, scores: list[Score]) -> None:
        self.manifest = manifest
        self.labels = label_entries(manifest.entries)
        self.arenas = list(dict.fromkeys(score.arena for score in scores))
        self.cost_arena = COST_ARENA if COST_ARENA in self.arenas else next(iter(self.arenas), "")
        self._trials: defaultdict[Entry, list[Score]] = defaultdict(list)
        for score in scores:
            self._trials[score.entry].append(score)
        plainest: dict[tuple[str, str], Entry] = {}
        for entry in sorted(self._trials, key=self._departures_from_usual):
            plainest.setdefault((entry.framework, entry.version), entry)
        self.entries = [entry for entry in manifest.entries if entry in plainest.values()]
        self._has_wrong_effects = any(self.lost(entry, WRONG_EFFECT) for entry in self.entries)

    def _departures_from_usual(self, entry: Entry) -> tuple[bool, ...]:
        usual = self.manifest.frameworks[entry.framework].declaration
        return (
            entry.profile != "shipped",
            entry.variant != "default",
            entry.protocol != usual.protocols[0],
            entry.stream != usual.streams[0],
        )

    def trials(self, entry: Entry, arena: str | None = None) -> list[Score]:
        """An entry's trials, with those of the arenas that stream whatever the entry's habit."""
        own = self._trials.get(entry, [])
        covered = {score.arena for score in own}
        streamed = [s for s in self._trials.get(replace(entry, stream=True), []) if s.arena not in covered]
        return [score for score in own + streamed if arena in (None, score.arena)]

    def lost(self, entry: Entry, how: Ending) -> list[Score]:
        return [score for score in self.trials(entry) if ending(score) == how]

    def sources(self, entry: Entry) -> Split | None:
        """The mean prompt tokens of an item of the cost arena."""
        splits = [score.tokens_by_source for score in self._costs(entry)]
        if not any(split != Split() for split in splits):
            return None
        parts = [round(fmean(part)) for part in zip(*map(astuple, splits), strict=True)]
        # The last part takes up the rounding, so that the parts add up to the table's figure.
        parts[-1] += round(fmean(sum(astuple(split)) for split in splits)) - sum(parts)
        return Split(*parts)

    def columns(self) -> Iterator[Column]:
        yield Column("prompt tokens", lambda e: mean_of(self._costs(e), _prompt_tokens), self.cost_arena)
        if BASELINE in self.manifest.frameworks:
            yield Column(f"to {BASELINE}", self._ratio, self.cost_arena)
        yield Column("passed", lambda entry: passed_of(self.trials(entry)))
        if self._has_wrong_effects:
            yield self._losses("wrong effects", WRONG_EFFECT)
        yield self._losses("lost silently", "silent")
        yield self._losses("raised", "raised")
        yield from (self._capability(name, a) for name, a in CAPABILITIES.items() if a in self.arenas)
        if any(record.footprint for record in self.manifest.frameworks.values()):
            yield Column("installed MB", self._size, is_of_trials=False)
        if any(entry.version for entry in self.entries):
            yield Column("version", lambda entry: entry.version or "-", is_of_trials=False)

    def table(self) -> Table:
        columns = list(self.columns())
        rows = [[self.labels[entry], *(column.cell(entry) for column in columns)] for entry in self.entries]
        names = ["framework", *(column.name for column in columns)]
        return Table(TITLE, names, rows, self.notes(), row_subjects=list(map(Subject, self.entries)))

    def notes(self) -> list[str]:
        is_estimated = any(score.tokens_estimated for entry in self.entries for score in self._costs(entry))
        mean = "estimated mean" if is_estimated else "mean"
        notes = [
            f"Prompt tokens: the {mean} for a passed item of {self.cost_arena}. "
            "Passed: of the trials that it supports, as one agent. "
            "Lost silently: a call, a result or the answer went missing, with no error."
        ]
        if self._has_wrong_effects:
            notes.append("Wrong effects: a tool ran twice, unapproved, denied, or from a call that was cut.")
        if BASELINE in self.manifest.frameworks:
            notes.append(
                f"{BASELINE} is a hand-written loop. A ratio to it is given only on the same protocol."
            )
        return [" ".join(notes)]

    def _costs(self, entry: Entry) -> list[Score]:
        return passed(self.trials(entry, self.cost_arena))

    def _ratio(self, entry: Entry) -> str:
        baseline = Entry(
            framework=BASELINE, variant=entry.variant, protocol=entry.protocol, stream=entry.stream
        )
        return ratio_of(self._costs(entry), self._costs(baseline), _prompt_tokens, unit="x")

    def _losses(self, name: str, how: Ending) -> Column:
        return Column(name, lambda entry: str(len(self.lost(entry, how))), ending=how)

    def _capability(self, name: str, arena: str) -> Column:
        return Column(name, lambda entry: capability(self.trials(entry, arena)), arena, is_capability=True)

    def _size(self, entry: Entry) -> str:
        footprint = self.manifest.frameworks[entry.framework].footprint
        return f"{footprint.installed_bytes / 1e6:,.0f}" if footprint else "-"


def capability(trials: list[Score]) -> str:
    if not counted(trials):
        return "no" if any(score.outcome == "unsupported" for score in trials) else "-"
    return "yes" if all_passed(trials) else passed_of(trials)
