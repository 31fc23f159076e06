"""Writes the guide's advice."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TextIO

import msgspec

from arena.findings.table import Table
from arena.guide import TIE, Advice
from arena.guide.hazards import Hazard
from arena.report.writers.formats import markdown_section
from arena.report.writers.terminal import print_tables
from arena.util.own_command import own_command
from arena.util.text import fenced, for_markdown, one_line, printable

_MOST_WARNINGS = 2
_NOTE = f"Costs within {TIE:.0%} share a rank. --hazards N lists what each lost, with causes and cures."


def advice_tables(advice: Advice) -> list[Table]:
    is_team = advice.needs.roles > 1
    is_cached = any(candidate.projection.dollars_with_a_cache for candidate in advice.qualified)
    rows, conditions = [], defaultdict(list)
    for candidate in advice.qualified:
        cost = candidate.projection
        rows.append(
            [
                str(candidate.rank),
                f"{candidate.label}*" if candidate.conditions else candidate.label,
                *([cost.mechanism or ""] if is_team else []),
                f"{cost.prompt_tokens + cost.completion_tokens:,.0f}",
                _dollars(cost.dollars_a_month),
                *([_dollars(cost.dollars_with_a_cache)] if is_cached else []),
                _first_of(candidate.warnings),
            ]
        )
        for condition in candidate.conditions:
            conditions[condition].append(candidate.label)
    columns = ["rank", "framework", *(["delegates by"] if is_team else []), "tokens", "a month"]
    columns += [*(["with a cache"] if is_cached else []), "watch for"]
    # The first reason is enough to rule one out. JSON has them all.
    reasons = [[label, one_line(each[0], 200)] for label, each in advice.ruled_out.items()]
    notes = [f"* {', '.join(labels)}: {condition}" for condition, labels in conditions.items()]
    notes += [" ".join(advice.basis), _NOTE]
    tables = [
        Table("These meet your needs, the cheapest first", columns, rows, notes),
        Table("Ruled out", ["framework", "why"], reasons),
    ]
    return [table for table in tables if table.rows]


def _first_of(warnings: list[str]) -> str:
    rest = len(warnings) - _MOST_WARNINGS
    return "; ".join(warnings[:_MOST_WARNINGS]) + (f" (+{rest})" if rest > 0 else "") or "-"


def _dollars(amount: float | None) -> str:
    return "-" if amount is None else f"${amount:,.0f}" if amount >= 1000 else f"${amount:,.2f}"


def _told(hazard: Hazard) -> str:
    more = f", and {len(hazard.items) - 1} more alike" if len(hazard.items) > 1 else ""
    lines = [
        f"{hazard.title}{more}: a {hazard.harm}, in {hazard.arena}.",
        f"Cause: {one_line(hazard.cause, 160)}",
    ]
    if hazard.right:
        lines.append(f"Right: {one_line(hazard.right)}")
    if hazard.cures or hazard.hardened_passes:
        lines.append(f"Cured by: {'; or '.join(hazard.cures) or '--profile hardened'}")
    elif hazard.hardened_passes is not None:
        lines.append("The hardened profile loses it too.")
    return "\n".join(lines)


def _sections(advice: Advice, most: int) -> Iterator[tuple[str, list[tuple[str, str | None]]]]:
    """Headings, each with its points and their commands."""
    if not advice.qualified:
        yield "No framework meets every need", [(line, None) for line in advice.basis[:1]]
    owners = {candidate.label: candidate.hazards for candidate in advice.qualified}
    for owner, hazards in (owners | {"every framework": advice.shared_hazards}).items():
        if shown := hazards[:most]:
            part = f": the worst {len(shown)} of {len(hazards)}" if shown != hazards else ""
            yield f"Hazards of {owner}{part}", [(_told(each), _as_called(each.command)) for each in shown]
    yield "Not measured", [(line, None) for line in advice.not_measured]


def _as_called(command: str | None) -> str | None:
    return command and own_command() + command.removeprefix("arena")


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
