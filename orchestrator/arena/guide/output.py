"""Writes the guide's advice."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TextIO

import msgspec

from arena.findings.table import Table
from arena.guide import Advice, Candidate
from arena.guide.hazards import Hazard
from arena.report.writers.formats import markdown_section
from arena.report.writers.terminal import print_tables
from arena.util.text import fenced, for_markdown, one_line, printable

_ON_HAZARDS = "Hazards: the kinds of item that it lost, by harm, less those that every framework lost alike."


def advice_tables(advice: Advice) -> list[Table]:
    is_team = advice.needs.roles > 1
    has_conditions = any(candidate.conditions for candidate in advice.qualified)
    rows = []
    for candidate in advice.qualified:
        cost = candidate.projection
        rows.append(
            [
                candidate.label,
                candidate.version or "-",
                *([cost.mechanism or ""] if is_team else []),
                f"{cost.calls:.1f}",
                f"{cost.prompt_tokens:,.0f}",
                f"{cost.completion_tokens:,.0f}",
                "-" if cost.dollars_a_month is None else f"${cost.dollars_a_month:,.2f}",
                _tally(candidate),
                *(["; ".join(candidate.conditions)] if has_conditions else []),
            ]
        )
    columns = ["framework", "version", *(["delegates by"] if is_team else [])]
    columns += ["calls", "prompt", "completion", "a month", "hazards"]
    if has_conditions:
        columns.append("condition")
    reasons = [[label, one_line(reason)] for label, each in advice.ruled_out.items() for reason in each]
    tables = [
        Table("These meet your needs, the cheapest first", columns, rows, [*advice.basis, _ON_HAZARDS]),
        Table("Ruled out", ["framework", "why"], reasons),
    ]
    return [table for table in tables if table.rows]


def _tally(candidate: Candidate) -> str:
    counts = Counter(hazard.harm for hazard in candidate.hazards)
    return ", ".join(f"{harm}: {count}" for harm, count in counts.items()) or "none of its own"


def _told(hazard: Hazard) -> str:
    more = f", and {len(hazard.items) - 1} more alike" if len(hazard.items) > 1 else ""
    lines = [
        f"{hazard.title}{more}: a {hazard.harm}, in {hazard.arena}.",
        f"Cause: {one_line(hazard.cause, 160)}",
    ]
    if hazard.right:
        lines.append(f"Right: {one_line(hazard.right)}")
    if hazard.hardened_passes is not None:
        cure = "; ".join(hazard.cures) or "--profile hardened"
        lines.append(f"Cured by: {cure}" if hazard.hardened_passes else "The hardened profile loses it too.")
    return "\n".join(lines)


def _sections(advice: Advice, most: int) -> Iterator[tuple[str, list[tuple[str, str | None]]]]:
    """Headings, each with its points and their commands."""
    if not advice.qualified:
        yield "No framework meets every need", [(line, None) for line in advice.basis[:1]]
    owners = {candidate.label: candidate.hazards for candidate in advice.qualified}
    for owner, hazards in (owners | {"every framework": advice.shared_hazards}).items():
        if shown := hazards[:most]:
            part = f": the worst {len(shown)} of {len(hazards)}" if shown != hazards else ""
            yield f"Hazards of {owner}{part}", [(_told(each), each.command) for each in shown]
    yield "Not measured", [(line, None) for line in advice.not_measured]


def _write_text(advice: Advice, most: int, out: TextIO) -> None:
    print_tables(advice_tables(advice), out)
    for heading, points in _sections(advice, most):
        lines = ["- " + "\n".join(filter(None, point)).replace("\n", "\n    ") for point in points]
        print(printable("\n".join([heading, *lines, ""])), file=out)


def _write_markdown(advice: Advice, most: int, out: TextIO) -> None:
    parts = ["# wirearena guide", *map(markdown_section, advice_tables(advice))]
    for heading, points in _sections(advice, most):
        parts.append(f"## {for_markdown(heading)}")
        for text, command in points:
            parts.append("- " + "\n  - ".join(map(for_markdown, text.splitlines())))
            parts += [fenced(command, "sh")] if command else []
    print(*parts, sep="\n\n", file=out)


def _write_json(advice: Advice, most: int, out: TextIO) -> None:
    print(msgspec.json.format(msgspec.json.encode(advice)).decode(), file=out)


WRITERS: dict[str, Callable[[Advice, int, TextIO], None]] = {
    "table": _write_text,
    "md": _write_markdown,
    "json": _write_json,
}
