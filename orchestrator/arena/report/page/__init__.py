"""The HTML report: one file that needs no network, with the evidence for its figures inside it."""

import base64
import hashlib
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from arena.report.headline import Headline
from arena.report.headline.routes import route_tables
from arena.report.page import charts, overview
from arena.report.page.evidence import Evidence, pack_evidence
from arena.report.page.grids import linked_grid
from arena.report.page.links import Links
from arena.report.run_report import RunReport
from arena.util.text import printable

FULL_PAGE = 4_600_000  # bytes; what is listed after that keeps it under 5 MB
_FOLDER = Path(__file__).parent
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
)


def render(report: RunReport, version: str | None = None) -> str:
    """With a `version`, the page asks its server for a later one."""
    links, headline = Links(report), Headline(report.manifest, report.scores)
    scripts = ["diff.js", "viewer.js", *(["follow.js"] if version else [])]
    script = "".join((_FOLDER / name).read_text("utf-8") for name in scripts)
    arenas = [
        (
            results,
            [linked_grid(table, links, results) for table in report.tables_by_arena[results.arena.name]],
        )
        for results in report.arenas
    ]
    page_with = partial(
        _TEMPLATES.get_template("page.html.jinja").render,
        report=report,
        version=version,
        manifest=report.manifest,
        links=links,
        takeaways=overview.takeaways(headline, links),
        headline=overview.headline_grids(headline, links),
        capabilities=overview.capability_grid(report, headline, links),
        faults=overview.fault_grid(report, headline, links),
        routes=[linked_grid(table, links) for table in route_tables(headline, report.scores)],
        cost_arena=headline.cost_arena,
        bars=charts.cost_bars(headline, links),
        growth=charts.growth_figures(report, links),
        delegation=charts.delegation_figures(report, links),
        retries=charts.retry_figures(report, links),
        arenas=arenas,
        closing=[linked_grid(table, links) for table in report.closing_tables()],
        style=Markup((_FOLDER / "style.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    room = max(FULL_PAGE - len(page_with(evidence=Evidence("", 0))), FULL_PAGE // 4)
    page = page_with(evidence=pack_evidence(report, links, room))
    # Plain ASCII is the same page whatever encoding the shell writes it in.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def write_html(report: RunReport, path: Path) -> None:
    path.write_text(render(report), "ascii")
