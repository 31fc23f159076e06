"""One row a framework: how do they differ?"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from statistics import fmean

from msgspec.structs import astuple, replace

from arena.findings.results import (
    all_passed,
    counted,
    label_entries,
    mean_of,
    paired_means,
    passed,
    passed_of,
    sole,
)
from arena.findings.table import Subject, Table
from arena.frameworks import BASELINE, Route
from arena.records import Entry, Manifest, Score, Split
from arena.report.headline.behaviours import (
    APPROVAL,
    BEHAVIOURS,
    COST_ARENA,
    KILLED_AFTER_APPROVAL,
    NOT_MEASURED,
    Behaviour,
    Word,
)
from arena.report.losses import WRONG_EFFECT, Ending, ending

TITLE = "Headline"

_prompt_tokens = attrgetter("prompt_tokens")
_LEGEND = (
    "A cut call or answer met the model's token limit. Flagged: it is returned, and the result says so. "
    "Unmarked: nothing does. A durable approval resumes in another process."
)


@dataclass(frozen=True)
class Column:
    name: str
    word: Callable[[Entry], Word]
    trials: Callable[[Entry], list[Score]] = lambda _: []  # those behind a cell


class Headline:
    def __init__(self, manifest: Manifest, scores: list[Score]) -> None:
        self.manifest = manifest
        self.arenas = list(dict.fromkeys(score.arena for score in scores))
        self.cost_arena = COST_ARENA if COST_ARENA in self.arenas else next(iter(self.arenas), "")
        self._trials: defaultdict[Entry, list[Score]] = defaultdict(list)
        for score in scores:
            self._trials[score.entry].append(score)
        plainest: dict[tuple[str, str], Entry] = {}
        for entry in sorted(self._trials, key=self._departures_from_own):
            plainest.setdefault((entry.framework, entry.version), entry)
        self.entries = [entry for entry in manifest.entries if entry in plainest.values()]
        self.labels = label_entries(manifest.entries)
        self.labels |= {
            each: self.labels[each].partition(" ")[0] for each in self.entries if self._is_own(each)
        }
        ran = {(score.arena, score.item) for score in scores}
        self.behaviours = [each for each in BEHAVIOURS if ran.issuperset(each.items)]

    def _own_route(self, entry: Entry) -> Route:
        return self.manifest.frameworks[entry.framework].declaration.own_route

    def _is_own(self, entry: Entry) -> bool:
        is_plain = (entry.profile, entry.variant) == ("shipped", "default")
        return is_plain and Route(entry.protocol, entry.stream) == self._own_route(entry)

    def _departures_from_own(self, entry: Entry) -> tuple[object, ...]:
        own = self._own_route(entry)
        return (
            entry.profile != "shipped",
            entry.variant != "default",
            # An arena that streams puts a few trials on a route which the run as a whole does not take.
            all(score.arena != self.cost_arena for score in self._trials[entry]),
            entry.protocol != own.protocol,
            entry.stream != own.stream,
        )

    def trials(self, entry: Entry, arena: str | None = None) -> list[Score]:
        """An entry's trials, with those of the arenas that stream whatever the entry's habit."""
        own = self._trials.get(entry, [])
        covered = {score.arena for score in own}
        streamed = [s for s in self._trials.get(replace(entry, stream=True), []) if s.arena not in covered]
        return [score for score in own + streamed if arena in (None, score.arena)]

    def on_protocol(self, entry: Entry, protocol: str, arena: str) -> Entry | None:
        """The same entry on that protocol, if it ran the arena there, streamed or not."""
        others = (
            replace(entry, protocol=protocol, stream=stream) for stream in (entry.stream, not entry.stream)
        )
        return next(
            (each for each in others if any(s.arena == arena for s in self._trials.get(each, []))), None
        )

    def baseline_of(self, entry: Entry) -> Entry | None:
        """Only on the same protocol do tokens compare."""
        baseline = Entry(framework=BASELINE, variant=entry.variant, stream=entry.stream)
        return self.on_protocol(baseline, entry.protocol, self.cost_arena)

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

    def ratio(self, entry: Entry) -> float | None:
        """Of its prompt tokens to the baseline's."""
        baseline = self.baseline_of(entry)
        means = baseline and paired_means(self._costs(entry), self._costs(baseline), _prompt_tokens)
        return means[0] / means[1] if means and means[1] else None

    def behind(self, behaviour: Behaviour, entry: Entry) -> list[Score]:
        return [score for score in self.trials(entry) if (score.arena, score.item) in behaviour.items]

    def word(self, behaviour: Behaviour, entry: Entry) -> Word:
        trials = self.behind(behaviour, entry)
        word = behaviour.word({item: [s for s in trials if s.item == item] for _, item in behaviour.items})
        return (
            Word("yes*") if behaviour is APPROVAL and word.text == "yes" and self._condition(entry) else word
        )

    @cached_property
    def columns(self) -> list[Column]:
        """Less the behaviours that all share, which a note tells."""
        columns = []
        if any(map(self.ratio, self.entries)):
            columns.append(Column(f"tokens to {BASELINE}", self._ratio, self._costs))
        if not (self.behaviours and all(map(self.ratio, self.entries))):
            columns.insert(0, Column("prompt tokens", self._tokens, self._costs))
        differing = [behaviour for behaviour in self.behaviours if not self._shared_word(behaviour)]
        columns += [
            Column(each.name, partial(self.word, each), partial(self.behind, each)) for each in differing
        ]
        if not self.behaviours:  # on a user's own tasks, each item matters
            columns.append(Column("passed", lambda entry: Word(passed_of(self.trials(entry))), self.trials))
            columns += self._loss_columns()
        if any(entry.version for entry in self.entries):
            columns.append(Column("version", lambda entry: Word(entry.version or "-")))
        return columns

    def table(self) -> Table:
        rows = [[self.labels[e], *(column.word(e).text for column in self.columns)] for e in self.entries]
        names = ["framework", *(column.name for column in self.columns)]
        notes = [" ".join(part) for part in (list(self.shared()), list(self._method())) if part]
        return Table(TITLE, names, rows, notes, row_subjects=list(map(Subject, self.entries)))

    def shared(self) -> Iterator[str]:
        """What holds for all, said once."""
        if len(self.entries) < 2 or not self.behaviours:
            return
        if COST_ARENA in self.arenas and all(all_passed(self.trials(e, COST_ARENA)) for e in self.entries):
            yield "All complete the ordinary tasks."
        yield from (
            f"For all, {each.name}: {word}." for each in self.behaviours if (word := self._shared_word(each))
        )
        trials = [score for entry in self.entries for score in counted(self.trials(entry))]
        killed = [score for score in trials if (score.arena, score.item) == KILLED_AFTER_APPROVAL]
        if killed and all(score.wrong_effect for score in killed):
            yield (
                "Each one that can pause repeats an approved action if it is killed just after it: "
                "make the tool idempotent, or record the intent first."
            )

    def _method(self) -> Iterator[str]:
        is_estimated = any(score.tokens_estimated for entry in self.entries for score in self._costs(entry))
        yield f"Tokens are {'estimated ' if is_estimated else ''}prompt tokens for {self.cost_arena}."
        if any(map(self.ratio, self.entries)):
            yield f"A ratio is to {BASELINE}, a hand-written loop, on the same protocol."
        if not self.behaviours:
            yield "Lost silently: a call, a result or the answer went missing, with no error."
            return
        yield _LEGEND
        if all(map(self._is_own, self.entries)):
            yield "Each framework is on its own default protocol and client."
        else:
            yield "--protocol own puts each framework on its own default route."
        for entry in self.entries:
            if (
                APPROVAL in self.behaviours
                and self.word(APPROVAL, entry).text != "no"
                and self._condition(entry)
            ):
                yield f"* {self.labels[entry]}: {self._condition(entry)}"

    def _condition(self, entry: Entry) -> str | None:
        return self.manifest.frameworks[entry.framework].declaration.conditions.get("pause")

    def _shared_word(self, behaviour: Behaviour) -> str | None:
        words = {self.word(behaviour, entry) for entry in self.entries}
        word = sole(words) if len(self.entries) > 2 else None
        return word.text if word and word != NOT_MEASURED else None

    def _costs(self, entry: Entry) -> list[Score]:
        return passed(self.trials(entry, self.cost_arena))

    def _tokens(self, entry: Entry) -> Word:
        return Word(mean_of(self._costs(entry), _prompt_tokens))

    def _ratio(self, entry: Entry) -> Word:
        return Word(f"{ratio:.1f}x") if (ratio := self.ratio(entry)) else NOT_MEASURED

    def _loss_columns(self) -> Iterator[Column]:
        names: dict[Ending, str] = {
            WRONG_EFFECT: "wrong effects",
            "silent": "lost silently",
            "raised": "raised",
        }
        for how, name in names.items():
            if how != WRONG_EFFECT or any(self.lost(entry, how) for entry in self.entries):
                yield Column(name, partial(self._count, how), partial(self.lost, how=how))

    def _count(self, how: Ending, entry: Entry) -> Word:
        lost = self.lost(entry, how)
        return Word(str(len(lost)), bool(lost) and how != "raised")
