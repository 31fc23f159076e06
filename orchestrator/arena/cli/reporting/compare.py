import sys
from pathlib import Path

import click


@click.command("compare")
@click.argument("before", type=click.Path(path_type=Path))
@click.argument("after", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "md", "json", "junit"]),
    default="table",
    show_default=True,
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1e6),
    default=2.0,
    show_default=True,
    metavar="PERCENT",
    help="A rise in tokens up to this is no regression.",
)
@click.option(
    "--shared", is_flag=True, help="Compare only the trials that both have, so that none is missing."
)
@click.option("--force", is_flag=True, help="Compare runs of another mode, model or arena contents.")
@click.option(
    "--accept", "accepted", multiple=True, metavar="ID", help="A lost text that is meant to go. Repeatable."
)
@click.option("--volatile", multiple=True, metavar="REGEX", help="Request text that may differ. Repeatable.")
def command(
    before: Path,
    after: Path,
    form: str,
    tolerance: float,
    shared: bool,
    force: bool,
    accepted: tuple[str, ...],
    volatile: tuple[str, ...],
) -> None:
    """Show what changed between two runs. Exit 1 on a regression, and 2 if it cannot judge.

    Each side is a run's folder, or a file that `arena report --format json` wrote.
    """
    from arena.compare import compare
    from arena.compare.output import WRITERS
    from arena.compare.rules.trial import Leeway
    from arena.compare.sides import open_side

    leeway = Leeway(tolerance, accepted, volatile)
    with open_side(before) as old, open_side(after) as new:
        comparison = compare(old, new, leeway, shared, force)
        WRITERS[form](comparison, sys.stdout)
    raise SystemExit(comparison.exit_status)
