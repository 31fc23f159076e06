"""The README's picture: each framework's prompt tokens by source, against the baseline's."""

from pathlib import Path

import jinja2
from msgspec.structs import astuple

from arena.report.headline import Headline
from arena.report.summary import Summary


def draw(summary: Summary) -> str:
    headline = Headline(summary.manifest, summary.scores)
    rows = []
    for entry, split in summary.figures.sources:
        if ratio := headline.ratio(entry):
            parts = astuple(split)
            rows.append((entry.framework, [ratio * part / sum(parts) for part in parts]))
    source = Path(__file__).with_name("picture.svg.jinja").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string(source).render(rows=sorted(rows, key=lambda row: sum(row[1])))
