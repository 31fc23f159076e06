"""One row a framework: how do they differ?"""

from collections import defaultdict
from operator import attrgetter
from statistics import fmean

from msgspec.structs import astuple, replace

from arena.findings.results import Measure, label_entries, paired_means, passed
from arena.frameworks import BASELINE, Route
from arena.records import Entry, Manifest, Score, Split
from arena.report.headline.behaviours import APPROVAL, BEHAVIOURS, SHORT_TASKS, WORKLOAD, Behaviour, Word
from arena.report.losses import Ending, ending

_prompt_tokens = attrgetter("prompt_tokens")


class Headline:
    def __init__(self, manifest: Manifest, scores: list[Score]) -> None:
        self.manifest = manifest
        self.arenas = list(dict.fromkeys(score.arena for score in scores))
        self.cost_arena = next(
            (each for each in (WORKLOAD, SHORT_TASKS, *self.arenas) if each in self.arenas), ""
        )
        self._trials: defaultdict[Entry, list[Score]] = defaultdict(list)
        for score in scores:
            self._trials[score.entry].append(score)
        plainest: dict[tuple[str, str], Entry] = {}
        for entry in sorted(self._trials, key=self._departures_from_own):
            plainest.setdefault((entry.framework, entry.version), entry)
        self.entries = [entry for entry in manifest.entries if entry in plainest.values()]
        self.labels = label_entries(manifest.entries)
        self.labels |= {
            each: self.labels[each].partition(" ")[0] for each in self.entries if self.is_own(each)
        }
        ran = {(score.arena, score.item) for score in scores}
        self.behaviours = [each for each in BEHAVIOURS if ran.issuperset(each.items)]

    def _own_route(self, entry: Entry) -> Route:
        return self.manifest.frameworks[entry.framework].declaration.own_route

    def is_own(self, entry: Entry) -> bool:
        is_plain = (entry.profile, entry.variant, entry.tools) == ("shipped", "default", "functions")
        return is_plain and Route(entry.protocol, entry.stream) == self._own_route(entry)

    def _departures_from_own(self, entry: Entry) -> tuple[object, ...]:
        own = self._own_route(entry)
        return (
            entry.profile != "shipped",
            entry.variant != "default",
            # An arena that streams puts a few trials on a route which the run as a whole does not take.
            all(score.arena != self.cost_arena for score in self._trials[entry]),
            entry.tools != "functions",
            entry.protocol != own.protocol,
            entry.stream != own.stream,
        )

    def trials(self, entry: Entry, arena: str | None = None) -> list[Score]:
        """An entry's trials, with those of the arenas that stream, or use MCP, whatever the entry's habit."""
        found: list[Score] = []
        for each in (entry, replace(entry, stream=True), replace(entry, tools="mcp")):
            covered = {score.arena for score in found}
            found += [score for score in self._trials.get(each, []) if score.arena not in covered]
        return [score for score in found if arena in (None, score.arena)]

    def on_protocol(self, entry: Entry, protocol: str, arena: str) -> Entry | None:
        """The same entry on that protocol, if it ran the arena there, streamed or not."""
        others = (
            replace(entry, protocol=protocol, stream=stream) for stream in (entry.stream, not entry.stream)
        )
        return next(
            (each for each in others if any(s.arena == arena for s in self._trials.get(each, []))), None
        )

    def baseline_of(self, entry: Entry, arena: str | None = None) -> Entry | None:
        """Only on the same protocol do tokens compare."""
        baseline = Entry(framework=BASELINE, variant=entry.variant, stream=entry.stream, tools=entry.tools)
        return self.on_protocol(baseline, entry.protocol, arena or self.cost_arena)

    def lost(self, entry: Entry, how: Ending) -> list[Score]:
        return [score for score in self.trials(entry) if ending(score) == how]

    def sources(self, entry: Entry) -> Split | None:
        """The mean prompt tokens of an item of the cost arena."""
        splits = [score.tokens_by_source for score in self.costs(entry)]
        if not any(split != Split() for split in splits):
            return None
        parts = [round(fmean(part)) for part in zip(*map(astuple, splits), strict=True)]
        # The last part takes up the rounding, so that the parts add up to the table's figure.
        parts[-1] += round(fmean(sum(astuple(split)) for split in splits)) - sum(parts)
        return Split(*parts)

    def ratio(
        self, entry: Entry, arena: str | None = None, measure: Measure = _prompt_tokens
    ) -> float | None:
        """Of its prompt tokens to the baseline's. By default on the cost arena."""
        baseline = self.baseline_of(entry, arena)
        means = baseline and paired_means(self.costs(entry, arena), self.costs(baseline, arena), measure)
        return means[0] / means[1] if means and means[1] else None

    def costs(self, entry: Entry, arena: str | None = None) -> list[Score]:
        return passed(self.trials(entry, arena or self.cost_arena))

    def behind(self, behaviour: Behaviour, entry: Entry) -> list[Score]:
        return [score for score in self.trials(entry) if (score.arena, score.item) in behaviour.items]

    def word(self, behaviour: Behaviour, entry: Entry) -> Word:
        trials = self.behind(behaviour, entry)
        word = behaviour.word({item: [s for s in trials if s.item == item] for _, item in behaviour.items})
        return (
            Word("yes*") if behaviour is APPROVAL and word.text == "yes" and self.condition(entry) else word
        )

    def condition(self, entry: Entry, feature: str = "pause") -> str | None:
        return self.manifest.frameworks[entry.framework].declaration.conditions.get(feature)
