"""One arena's trials, arranged for the functions that make tables of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from os.path import commonprefix
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from arena.frameworks import BASELINE
from arena.records import Entry, Outcome, Score

if TYPE_CHECKING:  # arena files name their tables, so those modules import this one
    from arena.arena_files.model import Arena, Item
    from arena.scoring.transcript import Transcript
    from arena.store import Store


@dataclass(frozen=True)
class ArenaResults:
    arena: Arena
    by_entry: dict[Entry, list[Score]]
    labels: dict[Entry, str]
    store: Store

    @property
    def items(self) -> list[Item]:
        ran = {score.item for scores in self.by_entry.values() for score in scores}
        return [item for item in self.arena.items if item.id in ran]

    @property
    def supported(self) -> dict[Entry, list[Score]]:
        """The trials that ran, of the entries that ran any. The rest are in the table of the unsupported."""
        ran = {
            entry: [score for score in scores if score.outcome != "unsupported"]
            for entry, scores in self.by_entry.items()
        }
        return {entry: scores for entry, scores in ran.items() if scores}

    def item(self, score: Score) -> Item:
        return next(item for item in self.arena.items if item.id == score.item)

    def baseline_for(self, entry: Entry) -> list[Score]:
        """The baseline's trials on the same protocol, since bytes do not compare across protocols."""
        wanted = (BASELINE, "default", entry.protocol, entry.stream)
        for other, scores in self.by_entry.items():
            if (other.framework, other.variant, other.protocol, other.stream) == wanted:
                return scores
        return []

    def transcript(self, score: Score) -> Transcript:
        from arena.scoring.transcript import Transcript
        from arena.tasks import Task
        from arena.trials import Trial

        manifest = self.store.manifest
        task = Task(self.arena, self.item(score), manifest.settings)
        trial = Trial(score.entry, manifest.frameworks[score.framework].declaration, task, score.repeat)
        return Transcript(trial, *self.store.evidence(score))


def plain(entry: Entry) -> Entry:
    """The same entry without its variant: one agent, asked for its record in the prompt."""
    return replace(entry, variant="default")


def passed(scores: Iterable[Score]) -> list[Score]:
    return [score for score in scores if score.outcome == "passed"]


def one_each(scores: list[Score]) -> list[Score]:
    """One counted trial of each item, for a probe that reads captures: the worst, and of those the first."""
    by_item: dict[str, Score] = {}
    for score in sorted(counted(scores), key=lambda score: get_args(Outcome).index(score.outcome)):
        by_item.setdefault(score.item, score)
    return [by_item[item] for item in dict.fromkeys(score.item for score in scores) if item in by_item]


def tally(words: Iterable[str]) -> str:
    """The word that all trials share, or else how many have each."""
    counts = Counter(words)
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{word} {count}/{counts.total()}" for word, count in counts.most_common()) or "-"


def headings(results: ArenaResults, items: list[Item]) -> list[str]:
    """The items' ids, less the first word where the whole arena shares it."""
    shared = commonprefix([item.id for item in results.arena.items]).find("-") + 1
    return [item.id[shared:] for item in items]


def counted(scores: list[Score]) -> list[Score]:
    """Neither an unsupported trial nor an error of ours counts against a framework."""
    return [score for score in scores if score.outcome not in ("unsupported", "harness_error")]


def passed_of(scores: list[Score]) -> str:
    trials = counted(scores)
    return f"{sum(score.outcome == 'passed' for score in trials)}/{len(trials)}" if trials else "-"


def dollars(costs: list[float | None], shared_by: int = 1) -> str:
    """An unknown price shows as none, never as zero."""
    if not costs or None in costs or not shared_by:
        return "-"
    amount = sum(filter(None, costs)) / shared_by
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.6f}"


def label_entries(entries: list[Entry]) -> dict[Entry, str]:
    """A framework's name, with whatever sets the entry apart from the plainest one."""
    labels = {}
    for entry in entries:
        versions = {other.version for other in entries if other.framework == entry.framework}
        plain = Entry(framework=entry.framework)
        traits = [
            getattr(entry, name)
            for name in ("variant", "profile", "protocol")
            if getattr(entry, name) != getattr(plain, name)
        ] + ["streamed"] * entry.stream
        name = f"{entry.framework}@{entry.version}" if len(versions) > 1 else entry.framework
        labels[entry] = f"{name} ({', '.join(traits)})" if traits else name
    return labels
