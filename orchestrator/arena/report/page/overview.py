"""The page's opening: the differences in words, the headline, and two matrices."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from arena.findings.results import counted, label_entries, passed, passed_of
from arena.frameworks import BASELINE
from arena.records import Entry, Score
from arena.report.headline import Headline
from arena.report.headline.behaviours import CUT_ANSWER, CUT_CALL, FAILED_TURN
from arena.report.headline.tables import Part, parts_of
from arena.report.losses import WRONG_EFFECT, ending, harm
from arena.report.page.grids import MOST_ROWS, Cell, Grid, tone
from arena.report.page.links import Links
from arena.report.run_report import RunReport
from arena.util.text import one_line

_MOST_LINKED_ITEMS = 20
_WORDS = {
    "passed": "ok",
    "unknown": "not known",
    "timed_out": "timeout",
    "flagged": "flag",
    "unsupported": "n/a",
    "harness_error": "our error",
    WRONG_EFFECT: "effect",
}
_GRAVE = {
    FAILED_TURN: "repeat an action, or cannot go on, when a user asks again after a failed turn.",
    CUT_CALL: "can run a call that was cut short, with other arguments than the model meant.",
    CUT_ANSWER: "return a part of an answer, with no sign that it is one.",
}

ByColumn = dict[Entry, list[Score]]


def takeaways(headline: Headline, links: Links) -> list[tuple[Cell, str]]:
    """The page's opening figures, each with what it means."""
    entries, found = headline.entries, []
    if len(entries) < 2:
        return []
    ratios = {
        entry: ratio for entry in entries if entry.framework != BASELINE if (ratio := headline.ratio(entry))
    }
    if ratios:
        high = max(ratios, key=ratios.__getitem__)
        figure = Cell(f"{ratios[high]:.1f}x", links.to([high], headline.cost_arena))
        found.append(
            (figure, f"the prompt tokens of a hand-written loop are sent by {headline.labels[high]}.")
        )
    for behaviour, meaning in _GRAVE.items():
        harmful = [entry for entry in entries if headline.word(behaviour, entry).is_harmful]
        if behaviour in headline.behaviours and harmful:
            trials = [score for entry in harmful for score in headline.behind(behaviour, entry)]
            found.append((Cell(f"{len(harmful)} of {len(entries)}", links.to_trials(trials)), meaning))
    return found


def headline_grids(headline: Headline, links: Links) -> list[Grid]:
    def row(entry: Entry, part: Part) -> Iterator[Cell]:
        title = headline.manifest.frameworks[entry.framework].declaration.title
        yield Cell(headline.labels[entry], links.to([entry]), hint=title)
        for column in part.columns:
            word, trials = column.word(entry), column.trials(entry)
            yield Cell(
                word.text, links.to_trials(trials) if trials else "", "silent" if word.is_harmful else ""
            )

    return [
        Grid(
            "",
            [Cell("framework"), *(Cell(column.name) for column in part.columns)],
            [list(row(entry, part)) for entry in headline.entries],
            part.notes,
        )
        for part in parts_of(headline)
    ]


def capability_grid(report: RunReport, headline: Headline, links: Links) -> Grid:
    position = _positions(report, headline)
    has_shipped = any(entry.profile == "shipped" for entry in report.manifest.entries)
    rows: defaultdict[tuple[str, ...], ByColumn] = defaultdict(lambda: defaultdict(list))
    for score in report.scores:
        if score.profile not in ("shipped", "hardened") and has_shipped:
            continue  # it ran only the few items that it claims
        column, place = position(score)
        rows[place,][column].append(score)
    note = "Trials passed, of those that count. n/a: the framework has no such feature. Blank: not run."
    return _matrix(report, links, ["arena"], dict(rows), _share, [note])


def fault_grid(report: RunReport, headline: Headline, links: Links) -> Grid:
    position = _positions(report, headline)
    has_shipped = any(entry.profile == "shipped" for entry in report.manifest.entries)
    cured = {replace(s, profile="shipped").key for s in passed(report.scores) if s.profile == "hardened"}
    rows: defaultdict[tuple[str, ...], ByColumn] = defaultdict(lambda: defaultdict(list))
    for score in report.scores:
        if score.profile == "shipped" or not has_shipped:
            column, place = position(score)
            rows[report.titles.get((score.arena, score.item), score.item), place][column].append(score)

    def is_cured(trials: list[Score]) -> bool:
        return bool(_losses(trials)) and all(score.key in cured for score in _losses(trials))

    def mark(trials: list[Score]) -> str:
        return f"{_worst(trials)}*" if is_cured(trials) else _worst(trials)

    lost = {key: row for key, row in rows.items() if any(map(_losses, row.values()))}
    notes = [
        "The worst outcome of each. effect: a tool ran that should not have. silent: something was lost, "
        "with no error. raised: the caller got an error. failed: the answer or the tool runs failed a check. "
        "flag: a cut or empty answer was returned, and marked. slow: it was still waiting at the deadline."
    ]
    if any(is_cured(trials) for row in lost.values() for trials in row.values()):
        notes.append("*: it passes with the hardened profile.")
    return _matrix(report, links, ["what happens", "arena"], lost, mark, notes)


def _losses(trials: list[Score]) -> list[Score]:
    return list(filter(harm, counted(trials)))


def _column(entry: Entry) -> Entry:
    return Entry(framework=entry.framework, version=entry.version)


def _positions(report: RunReport, headline: Headline) -> Callable[[Score], tuple[Entry, str]]:
    is_chosen = len(report.manifest.settings.streams) > 1
    streamed = {arena.name for arena in report.store.arenas if arena.streamed and not is_chosen}
    return partial(
        _position, headline_entries={_column(each): each for each in headline.entries}, streamed=streamed
    )


def _position(score: Score, headline_entries: dict[Entry, Entry], streamed: set[str]) -> tuple[Entry, str]:
    """A trial's column, which is its framework, and its row, which names the rest."""
    column = _column(score)
    traits = [getattr(score, n) for n in ("variant", "profile") if getattr(score, n) != getattr(column, n)]
    usual = headline_entries[column]
    if score.tools != usual.tools and score.arena != "mcp":
        traits.append(score.tools)
    if score.protocol != usual.protocol:
        traits.append(score.protocol)
    if score.stream != usual.stream and score.arena not in streamed:
        traits.append("streamed" if score.stream else "not streamed")
    return column, f"{score.arena} ({', '.join(traits)})" if traits else score.arena


def _share(trials: list[Score]) -> str:
    return passed_of(trials) if counted(trials) else _worst(trials)


def _worst(trials: list[Score]) -> str:
    outcome = ending(max(counted(trials), key=harm, default=trials[0]))
    return _WORDS.get(outcome, outcome)


def _matrix(
    report: RunReport,
    links: Links,
    heads: list[str],
    rows: dict[tuple[str, ...], ByColumn],
    text_of: Callable[[list[Score]], str],
    notes: list[str],
) -> Grid:
    labels = label_entries(list(dict.fromkeys(_column(entry) for entry in report.manifest.entries)))
    body = []
    for (name, *more), row in list(rows.items())[:MOST_ROWS]:
        cells = [Cell(name, style="wraps"), *(Cell(text, style="muted") for text in more)]
        for entry in labels:
            if not (trials := row.get(entry)):
                cells.append(Cell(""))
                continue
            items = list(dict.fromkeys(score.item for score in trials)) if more else []
            linked = items if len(items) <= _MOST_LINKED_ITEMS else []
            link = links.to([trials[0].entry], trials[0].arena, linked)
            cause = next((one_line(score.cause, 120) for score in trials if score.cause), "")
            cells.append(Cell(text_of(trials), link, f"mark {tone(trials)}", cause))
        body.append(cells)
    columns = [
        *map(Cell, heads),
        *(Cell(label, style="mark") for label in labels.values()),
    ]
    more_rows = [f"And {len(rows) - MOST_ROWS:,} more rows."] if len(rows) > MOST_ROWS else []
    return Grid("", columns, body, notes + more_rows)
