"""One arena's trials, arranged for the functions that make tables of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TypeVar, get_args

from msgspec.structs import replace

from arena.arenas.format.model import Arena, Item
from arena.findings.table import Column, Row, Subject, Table
from arena.frameworks import BASELINE
from arena.records import Entry, Outcome, Score, total_cost
from arena.scoring.case import TrialCase
from arena.scoring.traffic import ScoredTraffic
from arena.store import Store
from arena.transcript import Transcript
from arena.trials.task import Task
from arena.trials.trial import Trial

T = TypeVar("T")
Measure = Callable[[Score], float]


@dataclass(frozen=True)
class ArenaResults:
    arena: Arena
    by_entry: dict[Entry, list[Score]]
    labels: dict[Entry, str]
    store: Store
    traffic: ScoredTraffic | None = None  # where the run is a program's

    @cached_property
    def items(self) -> list[Item]:
        ran = {score.item for scores in self.by_entry.values() for score in scores}
        return [item for item in self.arena.items if item.id in ran]

    @cached_property
    def supported(self) -> dict[Entry, list[Score]]:
        """The trials that ran, of the entries that ran any. The rest are in the table of the unsupported."""
        ran = {
            entry: [score for score in scores if score.outcome != "unsupported"]
            for entry, scores in self.by_entry.items()
            # One cure alone has only a few items, and the table of cures tells of them.
            if not (
                entry.profile.startswith("hardened:") and replace(entry, profile="shipped") in self.by_entry
            )
        }
        return {entry: scores for entry, scores in ran.items() if scores}

    @property
    def transcript(self) -> Transcript:
        return self.traffic.transcript if self.traffic else Transcript.of(self.store.exchanges())

    def item(self, score: Score) -> Item:
        return self._items[score.item]

    @cached_property
    def _items(self) -> dict[str, Item]:
        return {item.id: item for item in self.arena.items}

    def label(self, entry: Entry) -> str:
        """An entry's label, even if the run holds only variants of it."""
        return self.labels.get(entry) or label_entries([*self.labels, entry])[entry]

    def table(
        self,
        name: str,
        columns: Sequence[str | Column],
        rows: Sequence[Row],
        notes: Sequence[str] = (),
        varies: bool = False,
    ) -> Table:
        """A table of this arena, with each row's entry named in a first column before those given."""
        heads = [Column(each) if isinstance(each, str) else each for each in ["framework", *columns]]
        return Table(
            f"{self.arena.name}: {name}",
            [head.name for head in heads],
            [[self.label(row.entry), *row.cells] for row in rows],
            list(notes),
            varies,
            varying_columns=[index for index, head in enumerate(heads) if head.varies],
            row_subjects=[Subject(row.entry, row.item) for row in rows],
            column_subjects={at: head.subject for at, head in enumerate(heads) if head.subject != Subject()},
        )

    def baseline_for(self, entry: Entry, variant: str = "default") -> list[Score]:
        """The baseline's trials on the same protocol, since bytes do not compare across protocols."""
        wanted = (BASELINE, variant, entry.protocol)
        found = [
            other for other in self.by_entry if (other.framework, other.variant, other.protocol) == wanted
        ]
        return (
            self.by_entry[
                min(found, key=lambda other: (other.tools != entry.tools, other.stream != entry.stream))
            ]
            if found
            else []
        )

    def trial(self, score: Score) -> Trial:
        manifest = self.store.manifest
        task = Task(self.arena, self.item(score), manifest.settings)
        return Trial(score.entry, manifest.frameworks[score.framework].declaration, task, score.repeat)

    def case(self, score: Score) -> TrialCase:
        return TrialCase(self.trial(score), *self.store.evidence(score))


def without_variant(entry: Entry) -> Entry:
    """The same entry without its variant: one agent, asked for its record in the prompt."""
    return replace(entry, variant="default")


def passed(scores: Iterable[Score]) -> list[Score]:
    return [score for score in scores if score.outcome == "passed"]


def all_passed(scores: list[Score]) -> bool:
    """Whether some trials count, and each of those passed."""
    return {score.outcome for score in counted(scores)} == {"passed"}


def sole(values: Iterable[T]) -> T | None:
    """The value, if there is just one."""
    first, *rest = values
    return None if rest else first


def one_each(scores: list[Score]) -> list[Score]:
    """One counted trial of each item, for a probe that reads captures: the worst, and of those the first."""
    by_item: dict[str, Score] = {}
    for score in sorted(counted(scores), key=lambda score: get_args(Outcome).index(score.outcome)):
        by_item.setdefault(score.item, score)
    return [by_item[item] for item in dict.fromkeys(score.item for score in scores) if item in by_item]


def mean_of(scores: list[Score], measure: Measure, form: str = ",.0f") -> str:
    return format(fmean(map(measure, scores)), form) if scores else "-"


def paired_means(scores: list[Score], others: list[Score], measure: Measure) -> tuple[float, float] | None:
    """Over the items that both sides have, since items differ in size."""
    shared = {score.item for score in scores} & {score.item for score in others}
    if not shared:
        return None
    own, other = (
        fmean(measure(score) for score in side if score.item in shared) for side in (scores, others)
    )
    return own, other


def ratio_of(scores: list[Score], others: list[Score], measure: Measure, unit: str = "") -> str:
    means = paired_means(scores, others, measure)
    return f"{means[0] / means[1]:.2f}{unit}" if means and means[1] else "-"


def share(facts: Iterable[bool]) -> str:
    counts = Counter(facts)
    return f"{counts[True]}/{counts.total()}" if counts else "-"


def tally(words: Iterable[str]) -> str:
    """The word that all trials share, or else how many have each."""
    counts = Counter(words)
    if len(counts) == 1:
        return str(next(iter(counts)))
    return ", ".join(f"{word} {count}/{counts.total()}" for word, count in counts.most_common()) or "-"


def counted(scores: list[Score]) -> list[Score]:
    """The trials that count for or against a framework: all but the unsupported and our own errors."""
    return [score for score in scores if score.outcome not in ("unsupported", "harness_error")]


def passed_of(scores: list[Score]) -> str:
    return share(score.outcome == "passed" for score in counted(scores))


def dollars(costs: list[float | None], shared_by: int = 1) -> str:
    """The total in dollars, divided by `shared_by`. An unknown price shows as none, never as zero."""
    total = total_cost(costs)
    if total is None or not shared_by:
        return "-"
    amount = total / shared_by
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.6f}"


def label_entries(entries: list[Entry]) -> dict[Entry, str]:
    """A framework's name, with whatever sets the entry apart from the plainest one."""
    labels = {}
    for entry in entries:
        versions = {other.version for other in entries if other.framework == entry.framework}
        name = f"{entry.framework}@{entry.version}" if len(versions) > 1 else entry.framework
        labels[entry] = with_traits(name, entry)
    return labels


def with_traits(name: str, entry: Entry) -> str:
    """The name, then in brackets whatever sets the entry apart from the plainest one."""
    plainest = Entry(framework=entry.framework)
    traits = [
        getattr(entry, field)
        for field in ("variant", "profile", "protocol", "tools")
        if getattr(entry, field) != getattr(plainest, field)
    ]
    if entry.stream:
        traits.append("streamed")
    return f"{name} ({', '.join(traits)})" if traits else name
