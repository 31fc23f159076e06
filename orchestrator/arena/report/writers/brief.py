"""A run on one screen: the headline, the worst losses, and where to read on."""

import shlex
from collections import defaultdict
from typing import TextIO

from arena.findings.harm import Harm, harm_of
from arena.findings.results import counted
from arena.records import Score
from arena.report.headline import Headline
from arena.report.headline.behaviours import KILLED_AFTER_APPROVAL
from arena.report.headline.tables import headline_tables
from arena.report.losses import harm
from arena.report.run_report import RunReport
from arena.report.writers.terminal import print_tables
from arena.util.text import one_line

_MOST_LOSSES = 3


def write_brief(report: RunReport, out: TextIO, program: str) -> None:
    """`program` is how the user calls `arena`."""
    headline, folder = Headline(report.manifest, report.scores), shlex.quote(str(report.store.folder))
    worst = _worst_losses(headline)[:_MOST_LOSSES]
    lines = ["The worst losses:", *(_told(report, alike) for alike in worst), ""] if worst else []
    items = {(score.arena, score.item) for score in report.scores}
    lines.append(
        f"Trials: {len(report.scores):,}. Items: {len(items):,}. Frameworks: {len(headline.entries)}."
    )
    lines += report.remarks()
    example = worst[0][0] if worst else report.scores[0]
    lines += [
        f"One trial:   {program} show {folder} {shlex.join([example.framework, example.item])}",
        f"Every table: {program} report {folder}",
    ]
    print_tables(headline_tables(headline), out, lines)


def _worst_losses(headline: Headline) -> list[list[Score]]:
    """Grouped by item and harm. One that the headline tells of all is left out."""
    groups: dict[tuple[str, str, Harm], list[Score]] = defaultdict(list)
    for entry in headline.entries:
        for score in filter(harm, counted(headline.trials(entry))):
            groups[score.arena, score.item, harm_of(score)].append(score)
    groups = {key: alike for key, alike in groups.items() if key[:2] != KILLED_AFTER_APPROVAL} or groups
    worst_first = sorted(groups.values(), key=lambda alike: (-harm(alike[0]), -len(alike)))
    # One of each arena comes first, since an arena's items are often one defect.
    return sorted(
        worst_first,
        key=lambda alike: next(each for each in worst_first if each[0].arena == alike[0].arena) is not alike,
    )


def _told(report: RunReport, alike: list[Score]) -> str:
    first, names = alike[0], ", ".join(dict.fromkeys(score.framework for score in alike))
    title = report.titles.get((first.arena, first.item), first.item)
    example = f"{first.framework}: {one_line(first.cause or '', 90)}"
    return f"- {one_line(title)}: a {harm_of(first)} in {names}. {example}"
