"""The README's picture: each framework's prompt tokens by source, and its silent losses."""

from pathlib import Path

import jinja2
from msgspec.structs import astuple

from arena.report.headline import Headline
from arena.report.summary import Summary


def draw(summary: Summary) -> str:
    headline = Headline(summary.manifest, summary.scores)
    usual = summary.manifest.entries[0].protocol
    rows = [
        (
            entry.framework if entry.protocol == usual else f"{entry.framework} *",
            astuple(split),
            len(headline.lost(entry, "silent")),
        )
        for entry, split in summary.figures.sources
    ]
    others = sorted({entry.protocol for entry in headline.entries} - {usual})
    source = Path(__file__).with_name("picture.svg.jinja").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True).from_string(
        source
    )
    return template.render(
        rows=sorted(rows, key=lambda row: sum(row[1])), arena=headline.cost_arena, others=others
    )
