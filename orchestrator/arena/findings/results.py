"""One arena's trials, arranged for the functions that make tables of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from arena.frameworks import BASELINE
from arena.records import Entry, Score

if TYPE_CHECKING:  # arena files name their tables, so those modules import this one
    from arena.arena_files.model import Arena, Item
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

    def baseline_for(self, entry: Entry) -> list[Score]:
        """The baseline's trials on the same protocol, since bytes do not compare across protocols."""
        for other, scores in self.by_entry.items():
            if (
                other.framework == BASELINE
                and other.variant == "default"
                and (other.protocol, other.stream)
                == (
                    entry.protocol,
                    entry.stream,
                )
            ):
                return scores
        return []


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
