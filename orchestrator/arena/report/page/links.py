"""Addresses within the page. viewer.js reads each as a filter on the trials."""

from collections.abc import Iterable
from urllib.parse import quote

from arena.findings.results import sole
from arena.records import Entry, Score
from arena.report.losses import Ending, ending
from arena.report.run_report import RunReport

_MOST_ITEMS = 10


class Links:
    def __init__(self, report: RunReport) -> None:
        self.entries = {entry: index for index, entry in enumerate(report.labels)}
        self.arenas = {results.arena.name: index for index, results in enumerate(report.arenas)}

    def to_trials(self, trials: list[Score]) -> str:
        items = dict.fromkeys(score.item for score in trials)
        arena, alike = sole({score.arena for score in trials}), sole(set(map(ending, trials)))
        return self.to(
            [score.entry for score in trials], arena, items if len(items) <= _MOST_ITEMS else (), alike
        )

    def to(
        self,
        entries: Iterable[Entry] = (),
        arena: str | None = None,
        items: Iterable[str] = (),
        ending: Ending | None = None,
    ) -> str:
        filters = {
            "e": ",".join(str(self.entries[entry]) for entry in dict.fromkeys(entries)),
            "a": "" if arena is None else str(self.arenas[arena]),
            "i": ",".join(map(quote, items)),
            "o": quote(ending or ""),
        }
        return "#?" + "&".join(f"{name}={value}" for name, value in filters.items() if value)
