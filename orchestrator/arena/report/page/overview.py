"""The page's opening: the differences in words, the headline, and two matrices."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean

from msgspec.structs import replace

from arena.findings.results import all_passed, counted, label_entries, passed, passed_of
from arena.records import Entry, Score
from arena.report.headline import CAPABILITIES, Headline
from arena.report.losses import WRONG_EFFECT, Ending, ending, harm
from arena.report.page.grids import MOST_ROWS, Cell, Grid, tone
from arena.report.page.links import Links
from arena.report.run_report import RunReport
from arena.util.text import one_line

_MOST_LINKED_ITEMS = 20
_WORDS = {
    "passed": "ok",
    "unknown": "not known",
    "timed_out": "timeout",
    "unsupported": "n/a",
    "harness_error": "our error",
    WRONG_EFFECT: "effect",
}
_GRAVE: dict[Ending, str] = {
    WRONG_EFFECT: "can run a tool twice, or when it should not run.",
    "silent": "can lose a call, a result or the answer, and report no error.",
}

ByColumn = dict[Entry, list[Score]]


def takeaways(headline: Headline, links: Links) -> list[tuple[Cell, str]]:
    """The page's opening figures, each with what it means."""
    entries, labels, found = headline.entries, headline.labels, []
    if len(entries) < 2:
        return []
    costs = {
        entry: fmean(score.prompt_tokens for score in trials)
        for entry in entries
        if entry.protocol == entries[0].protocol
        if (trials := passed(headline.trials(entry, headline.cost_arena)))
    }
    if len(costs) > 1 and min(costs.values()):
        low, high = min(costs, key=costs.__getitem__), max(costs, key=costs.__getitem__)
        figure = Cell(f"{costs[high] / costs[low]:.1f}x", links.to([low, high], headline.cost_arena))
        meaning = f"{labels[high]} sends {costs[high]:,.0f} prompt tokens for a task that {labels[low]}"
        found.append((figure, f"{meaning} does in {costs[low]:,.0f}."))
    for how, meaning in _GRAVE.items():
        lost = [score for entry in entries for score in headline.lost(entry, how)]
        if losers := {(score.framework, score.version) for score in lost}:
            found.append(
                (Cell(f"{len(losers)} of {len(entries)}", links.to_trials(lost, ending=how)), meaning)
            )
    if (durable := CAPABILITIES["survives a kill"]) in headline.arenas:
        able = sum(all_passed(headline.trials(entry, durable)) for entry in entries)
        figure = Cell(f"{able} of {len(entries)}", links.to(entries, durable))
        found.append((figure, "pause for approval, and resume after their process is killed."))
    return found


def headline_grid(headline: Headline, links: Links) -> Grid:
    table, columns, rows = headline.table(), list(headline.columns()), []
    for entry, (label, *texts) in zip(headline.entries, table.rows, strict=True):
        row = [
            Cell(
                label, links.to([entry]), hint=headline.manifest.frameworks[entry.framework].declaration.title
            )
        ]
        for column, text in zip(columns, texts, strict=True):
            trials = headline.trials(entry, column.arena)
            if column.ending:
                lost = headline.lost(entry, column.ending)
                link = links.to_trials(lost or trials, ending=column.ending if lost else None)
                style = tone(lost)
            else:
                link = links.to([entry, *(score.entry for score in trials)], column.arena)
                style = tone(trials) if column.is_capability else ""
            row.append(Cell(text, link if column.is_of_trials else "", f"figure {style}"))
        rows.append(row)
    heads = [Cell(name, style="figure" if index else "") for index, name in enumerate(table.columns)]
    return Grid("", heads, rows, table.notes)


def capability_grid(report: RunReport, links: Links) -> Grid:
    rows: defaultdict[tuple[str, ...], ByColumn] = defaultdict(lambda: defaultdict(list))
    for score in report.scores:
        column, place = _position(report, score)
        rows[place,][column].append(score)
    note = "Trials passed, of those that count. n/a: the framework has no such feature. Blank: not run."
    return _matrix(report, links, ["arena"], dict(rows), _share, [note])


def fault_grid(report: RunReport, links: Links) -> Grid:
    has_shipped = any(entry.profile == "shipped" for entry in report.manifest.entries)
    cured = {replace(s, profile="shipped").key for s in passed(report.scores) if s.profile == "hardened"}
    rows: defaultdict[tuple[str, ...], ByColumn] = defaultdict(lambda: defaultdict(list))
    for score in report.scores:
        if score.profile == "shipped" or not has_shipped:
            column, place = _position(report, score)
            rows[report.titles.get((score.arena, score.item), score.item), place][column].append(score)

    def is_cured(trials: list[Score]) -> bool:
        return bool(_losses(trials)) and all(score.key in cured for score in _losses(trials))

    def mark(trials: list[Score]) -> str:
        return f"{_worst(trials)}*" if is_cured(trials) else _worst(trials)

    lost = {key: row for key, row in rows.items() if any(map(_losses, row.values()))}
    notes = [
        "The worst outcome of each. effect: a tool ran that should not have. silent: something was lost, "
        "with no error. raised: the caller got an error. failed: the answer or the tool runs failed a check."
    ]
    if any(is_cured(trials) for row in lost.values() for trials in row.values()):
        notes.append("*: it passes with the hardened profile.")
    return _matrix(report, links, ["what happens", "arena"], lost, mark, notes)


def _losses(trials: list[Score]) -> list[Score]:
    return list(filter(harm, counted(trials)))


def _column(report: RunReport, entry: Entry) -> Entry:
    usual = report.manifest.frameworks[entry.framework].declaration.streams[0]
    return Entry(framework=entry.framework, version=entry.version, protocol=entry.protocol, stream=usual)


def _position(report: RunReport, score: Score) -> tuple[Entry, str]:
    """A trial's column, which is its framework on its protocol, and its row, which names the rest."""
    column = _column(report, score)
    traits = [getattr(score, n) for n in ("variant", "profile") if getattr(score, n) != getattr(column, n)]
    if len(report.manifest.settings.streams) > 1 and score.stream:
        traits.append("streamed")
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
    labels = label_entries(list(dict.fromkeys(_column(report, entry) for entry in report.manifest.entries)))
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
    # A name may break after each underscore, so that many columns fit.
    columns = [
        *map(Cell, heads),
        *(Cell(label.replace("_", "_\u200b"), style="mark") for label in labels.values()),
    ]
    more_rows = [f"And {len(rows) - MOST_ROWS:,} more rows."] if len(rows) > MOST_ROWS else []
    return Grid("", columns, body, notes + more_rows)
