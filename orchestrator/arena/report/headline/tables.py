"""The headline as tables: what a conversation costs and keeps, and what becomes of one task's faults."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

from arena.arenas.format.model import CacheRules
from arena.findings.results import Measure, all_passed, counted, mean_of, passed_of, sole
from arena.findings.table import Subject, Table
from arena.frameworks import BASELINE
from arena.records import Entry, Score
from arena.report.headline import Headline
from arena.report.headline import behaviours as known
from arena.report.headline.behaviours import NOT_MEASURED, SHORT_TASKS, WORKLOAD, Behaviour, Word
from arena.report.losses import WRONG_EFFECT, Ending

TITLE = "Headline"
SECOND_TITLE = "Headline: one task, and its faults"

_prompt_tokens = attrgetter("prompt_tokens")
_CACHED_PRICE = CacheRules().read_price
_LEGENDS = {
    known.HISTORY: "History: what later turns are sent of earlier ones. Less is cheaper.",
    known.FAILED_TURN: "After a turn that paid and then failed or was cancelled, the user asks again. "
    "Repeats: it pays twice. Breaks: the provider refuses the history.",
    known.CUT_CALL: "A cut call or answer met the model's token limit.",
    known.CUT_ANSWER: "Flagged: it is returned, and the result says so. Unmarked: nothing does.",
    known.APPROVAL: "A durable approval resumes in another process.",
}


@dataclass(frozen=True)
class Column:
    name: str
    word: Callable[[Entry], Word]
    trials: Callable[[Entry], list[Score]] = lambda _: []  # those behind a cell


@dataclass(frozen=True)
class Part:
    """One table, whose cells still know their trials."""

    title: str
    columns: list[Column]
    notes: list[str]


def headline_tables(headline: Headline) -> list[Table]:
    return [
        Table(
            part.title,
            ["framework", *(column.name for column in part.columns)],
            [
                [headline.labels[e], *(column.word(e).text for column in part.columns)]
                for e in headline.entries
            ],
            part.notes,
            row_subjects=list(map(Subject, headline.entries)),
        )
        for part in parts_of(headline)
    ]


def parts_of(headline: Headline) -> list[Part]:
    """One, unless the run has both conversations and single tasks to tell of."""
    first = [each for each in headline.behaviours if each in known.OF_A_CONVERSATION]
    second = [each for each in headline.behaviours if each not in first]
    if headline.cost_arena == WORKLOAD and second:
        parts = [_part(headline, TITLE, WORKLOAD, first), _part(headline, SECOND_TITLE, SHORT_TASKS, second)]
    else:
        parts = [_part(headline, TITLE, headline.cost_arena, headline.behaviours)]
    if any(entry.version for entry in headline.entries):
        parts[-1].columns.append(Column("version", lambda entry: Word(entry.version or "-")))
    if headline.behaviours:
        is_own = all(map(headline.is_own, headline.entries))
        parts[0].notes[-1] += " " + (
            "Each framework is on its own default protocol and client."
            if is_own
            else "--protocol own puts each framework on its own default route."
        )
    return parts


def _part(headline: Headline, title: str, arena: str, behaviours: list[Behaviour]) -> Part:
    shared = {each: word for each in behaviours if (word := _shared_word(headline, each))}
    columns = list(_cost_columns(headline, arena))
    method = list(_cost_notes(headline, arena)) if columns else []
    columns += [
        Column(each.name, partial(headline.word, each), partial(headline.behind, each))
        for each in behaviours
        if each not in shared
    ]
    if not headline.behaviours:  # on a user's own tasks, each item matters
        columns.append(
            Column("passed", lambda entry: Word(passed_of(headline.trials(entry))), headline.trials)
        )
        columns += _loss_columns(headline)
        method.append("Lost silently: a call, a result or the answer went missing, with no error.")
    method += [_LEGENDS[each] for each in behaviours if each in _LEGENDS]
    for entry in headline.entries if known.APPROVAL in behaviours else []:
        if headline.word(known.APPROVAL, entry).text.endswith("*"):
            method.append(f"* {headline.labels[entry]}: {headline.condition(entry)}")
    for entry in headline.entries if known.MCP_LOSSES in behaviours else []:
        if condition := headline.condition(entry, "mcp"):
            method.append(f"{headline.labels[entry]}: {condition}")
    of_all = [f"For all, {each.name}: {word}." for each, word in shared.items()]
    of_all += _true_of_all(headline, arena) if known.APPROVAL in behaviours else []
    return Part(title, columns, [*filter(None, [" ".join(of_all)]), " ".join(method)])


def _cost_columns(headline: Headline, arena: str) -> Iterator[Column]:
    if arena not in headline.arenas:
        return
    costs = partial(headline.costs, arena=arena)
    ratios = [headline.ratio(entry, arena) for entry in headline.entries]

    def ratio(measure: Measure, entry: Entry) -> Word:
        found = headline.ratio(entry, arena, measure)
        return Word(f"{found:.1f}x") if found else NOT_MEASURED

    if not (headline.behaviours and any(ratios)):
        yield Column("prompt tokens", lambda entry: Word(mean_of(costs(entry), _prompt_tokens)), costs)
    if any(ratios):
        yield Column(f"tokens to {BASELINE}", partial(ratio, _prompt_tokens), costs)
    if any(ratios) and _is_cached(headline, arena):
        yield Column("with a cache", partial(ratio, _billed_with_a_cache), costs)


def _cost_notes(headline: Headline, arena: str) -> Iterator[str]:
    scores = [score for entry in headline.entries for score in headline.costs(entry, arena)]
    kind = "estimated prompt tokens" if any(score.tokens_estimated for score in scores) else "prompt tokens"
    what = "the whole conversations of " if any(score.turns for score in scores) else ""
    has_ratios = any(headline.ratio(entry, arena) for entry in headline.entries)
    ratio = f", as a ratio to {BASELINE}, a hand-written loop, on the same protocol" if has_ratios else ""
    yield f"Tokens are {kind} for {what}{arena}{ratio}."
    if has_ratios and _is_cached(headline, arena):
        yield f"With a cache, both pay {_CACHED_PRICE:.0%} for a repeated start."


def _is_cached(headline: Headline, arena: str) -> bool:
    return any(score.cached_tokens for entry in headline.entries for score in headline.costs(entry, arena))


def _billed_with_a_cache(score: Score) -> float:
    return score.prompt_tokens - score.cached_tokens * (1 - _CACHED_PRICE)


def _shared_word(headline: Headline, behaviour: Behaviour) -> str | None:
    words = {headline.word(behaviour, entry) for entry in headline.entries}
    word = sole(words) if len(headline.entries) > 2 else None
    return word.text if word and word != NOT_MEASURED else None


def _true_of_all(headline: Headline, arena: str) -> Iterator[str]:
    if len(headline.entries) < 2:
        return
    if arena == SHORT_TASKS and all(all_passed(headline.trials(each, arena)) for each in headline.entries):
        yield "All complete the ordinary tasks."
    trials = [score for entry in headline.entries for score in counted(headline.trials(entry))]
    killed = [score for score in trials if (score.arena, score.item) == known.KILLED_AFTER_APPROVAL]
    if killed and all(score.wrong_effect for score in killed):
        yield "Each that can pause repeats an approved action if it is killed just after it."


def _loss_columns(headline: Headline) -> Iterator[Column]:
    def count(how: Ending, entry: Entry) -> Word:
        lost = headline.lost(entry, how)
        return Word(str(len(lost)), bool(lost) and how != "raised")

    names: dict[Ending, str] = {WRONG_EFFECT: "wrong effects", "silent": "lost silently", "raised": "raised"}
    for how, name in names.items():
        if how != WRONG_EFFECT or any(headline.lost(entry, how) for entry in headline.entries):
            yield Column(name, partial(count, how), partial(headline.lost, how=how))
