"""Writes one trial's account: for a terminal, or in Markdown as a bug report."""

import re
import textwrap
from collections.abc import Iterator

from arena.records import Score
from arena.report.losses import ending
from arena.report.run_report import RunReport
from arena.report.trial.account import account, remarks_on
from arena.report.trial.reproduce import reproduce
from arena.util.text import fenced, for_markdown, printable
from arena_worker.host.blame import without_folders

_CLIENT_LIBRARIES = ("openai", "anthropic", "litellm")


def in_text(report: RunReport, score: Score, raw: bool) -> str:
    lines = [f"{report.labels[score.entry]} on {score.arena}/{score.item}: {score.outcome}"]
    lines += [f"  {remark}" for remark in remarks_on(score)]
    for kind, heading, body in account(*report.evidence(score), raw):
        if kind == "request":
            lines.append(f"\n{heading}")
        elif kind == "note":
            lines.append(f"  {heading}")
        else:
            gap = "\n" if kind == "ending" else ""
            lines.append(f"{gap}  {heading}:\n{textwrap.indent(body.rstrip() or '(empty)', '    ')}")
    return printable("\n".join(lines))


def in_markdown(report: RunReport, score: Score, raw: bool) -> str:
    subject = report.titles.get((score.arena, score.item)) or f"{score.arena}/{score.item}"
    name = " ".join(filter(None, [score.framework, score.version]))
    runs = "not known" if score.tool_runs is None else len(score.tool_runs)
    figures = f"Requests: {score.attempts}. Answered: {score.llm_calls}. Tool runs: {runs}."
    right = report.rights.get((score.arena, score.item))
    parts = [
        f"# {for_markdown(f'{name}: {subject} ({ending(score)})')}",
        "## What happened",
        _bullets([f"Outcome: {score.outcome}. {figures}", *remarks_on(score)]),
        *(["## What ought to happen", for_markdown(right)] if right else []),
        "## Versions and settings",
        _bullets(list(_circumstances(report, score))),
    ]
    if command := reproduce(report.manifest, score):
        parts += ["## To reproduce", "With wirearena installed:", fenced(command, "sh")]
    parts.append("## The exchanges")
    for kind, heading, body in account(*report.evidence(score), raw):
        parts.append(("### " if kind in ("request", "ending") else "") + for_markdown(heading))
        if kind not in ("request", "note"):
            parts.append(fenced(without_folders(body) if kind == "ending" else body))
    return "\n\n".join(parts)


def _circumstances(report: RunReport, score: Score) -> Iterator[str]:
    manifest = report.manifest
    record, settings = manifest.frameworks[score.framework], manifest.settings
    wanted = [re.split(r"[^\w.-]", requirement)[0] for requirement in record.declaration.requirements]
    for name in dict.fromkeys([*wanted, *_CLIENT_LIBRARIES]):
        if name in record.packages:
            yield f"{name} {record.packages[name]}"
    yield f"wirearena {manifest.wirearena}, on {manifest.platform}"
    model = "scripted" if settings.mode == "mock" else f"{settings.model or 'real'}, in {settings.mode} mode"
    yield f"Entry: {report.labels[score.entry]}. Protocol: {score.protocol}. Model: {model}."
    for control, how in record.declaration.settings.items():
        yield f"The adapter sets {control}: {how}"
    if score.profile == "hardened":
        yield from (f"The hardened profile sets {cure.setting}" for cure in record.declaration.hardened)


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {for_markdown(line)}" for line in lines)
