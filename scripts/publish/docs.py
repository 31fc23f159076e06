"""Puts each table between its markers in README.md and docs/."""

import contextlib
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from scripts.publish.picture import draw

from arena.errors import InputError, unknown
from arena.findings.results import with_traits
from arena.findings.table import Table
from arena.guide import advise
from arena.guide.needs import CAPABILITIES, KILL, Needs
from arena.guide.output import advice_tables
from arena.report.headline import Headline
from arena.report.headline.tables import headline_tables
from arena.report.losses import alike_losses, ending
from arena.report.summary import Summary
from arena.report.writers.formats import markdown_table
from arena.util.text import one_line

PICTURE = Path("docs", "images", "headline.svg")
_OPENING = re.compile(r"<!-- table: (.+?) -->")
_CLOSING = "<!-- /table -->"
_EXAMPLE_NEEDS = {
    "Guide: whole conversations": Needs(),
    "Guide: on Claude": Needs(model="claude-sonnet-4-5"),
    "Guide: three roles that survive a crash": Needs({KILL: CAPABILITIES[KILL]}, roles=3),
}


def generated_files(summary: Summary, root: Path) -> tuple[dict[Path, str], list[str]]:
    """What each file should hold, and what is wrong with any marker. A bad one's table is left as it is."""
    tables, files, problems = offered_tables(summary), {root / PICTURE: draw(summary)}, []
    for page in [root / "README.md", *sorted((root / "docs").rglob("*.md"))]:
        own: list[str] = []
        files[page] = "".join(_filled(page.read_text("utf-8"), tables, own))
        problems += [f"{page}: {problem}" for problem in own]
    return files, problems


def offered_tables(summary: Summary) -> dict[str, Table]:
    headline = Headline(summary.manifest, summary.scores)
    own = [_results_of(name, summary) for name in summary.manifest.frameworks]
    tables = {table.title: table for table in [*headline_tables(headline), *own, *summary.figures.tables]}
    for title, needs in _EXAMPLE_NEEDS.items():
        with contextlib.suppress(InputError):  # these results lack its arenas, so a doc cannot ask for it
            tables[title] = advice_tables(advise(summary, needs))[0]
    return tables


def _filled(text: str, tables: dict[str, Table], problems: list[str]) -> Iterator[str]:
    lines = deque(text.splitlines(keepends=True))
    is_code = False
    while lines:
        yield (line := lines.popleft())
        is_code ^= line.startswith("```")
        if is_code or not (opening := _OPENING.fullmatch(line.strip())):
            continue
        marker = next((each for each in lines if each.strip().startswith("<!--")), "")
        if (title := opening[1]) not in tables:
            problems.append(str(unknown("table", title, tables)))
        elif marker.strip() != _CLOSING:
            problems.append(f"The table {title!r} has no line {_CLOSING}")
        else:
            while lines[0] != marker:
                lines.popleft()
            yield f"\n{markdown_table(tables[title])}\n\n"


def _results_of(framework: str, summary: Summary) -> Table:
    record = summary.manifest.frameworks[framework]
    declaration, scores = record.declaration, [s for s in summary.scores if s.framework == framework]
    rows = [["version", declaration.package, record.version]] if declaration.package else []
    rows += [["sets", control, how] for control, how in declaration.settings.items()]
    rows += [["offers", feature, how] for feature, how in declaration.features.items()]
    rows += [["lacks", feature, why] for feature, why in declaration.unsupported.items()]
    rows += [["breaks", invariant, how] for invariant, how in declaration.breaks.items()]
    rows += [["hardened", cure.setting, f"cures {', '.join(cure.cures)}"] for cure in declaration.hardened]
    for first, *rest in alike_losses([s for s in scores if s.profile == "shipped"], summary.titles):
        more = f" and {len(rest)} more" if rest else ""
        subject = with_traits(f"{first.arena}/{first.item}{more}", first.entry)
        title = summary.titles.get((first.arena, first.item))
        rows.append(
            [ending(first), subject, ": ".join(filter(None, [title, one_line(first.cause or "", 160)]))]
        )
    return Table(f"{framework}: results", ["", "what", "how"], rows)
