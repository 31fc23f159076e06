import sys
from pathlib import Path

import click

from arena.cli.running.run import ProtocolChoice, request_of


@click.command("bisect")
@click.argument("framework")
@click.option("--good", required=True, metavar="VERSION", help="The older release.")
@click.option("--bad", required=True, metavar="VERSION", help="The newer release, or latest.")
@click.option(
    "--arena", "arenas", multiple=True, metavar="NAME|FILE", help="Default: tool_use and resilience."
)
@click.option("--item", "items", multiple=True, metavar="ID", help="Watch only this item. Repeatable.")
@click.option("--protocol", type=ProtocolChoice(), help="Default: the framework's.")
@click.option("--stream", is_flag=True)
@click.option(
    "--tolerance",
    type=click.FloatRange(0),
    default=2.0,
    show_default=True,
    metavar="PERCENT",
    help="Of tokens.",
)
@click.option(
    "--accept", "accepted", multiple=True, metavar="ID", help="A lost text to look past. Repeatable."
)
@click.option("--out", type=click.Path(path_type=Path), help="A folder for one run of each release tried.")
def command(
    framework: str,
    good: str,
    bad: str,
    arenas: tuple[str, ...],
    items: tuple[str, ...],
    protocol: str | None,
    stream: bool,
    tolerance: float,
    accepted: tuple[str, ...],
    out: Path | None,
) -> None:
    """Find the release that brought what `compare` finds. Each has its dependencies as of its date."""
    from arena.bisect import Bisection
    from arena.compare import compare
    from arena.compare.output import WRITERS
    from arena.compare.rules.trial import Leeway
    from arena.compare.sides import open_side
    from arena.environments.releases import releases_between
    from arena.errors import InputError
    from arena.frameworks import load_framework
    from arena.store import new_run_folder
    from arena.util.text import printable

    leeway = Leeway(tolerance, accepted)
    loaded, folder = load_framework(framework), out or new_run_folder()
    if not loaded.declaration.package:
        raise InputError(f"{loaded.name} has no package, so it has no releases.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty. Give --out a new or an empty folder.")
    request = request_of(
        arenas=arenas or ("tool_use", "resilience"),
        items=items,
        protocols=(protocol,) if protocol else (),
        stream=stream,
        runtime="local",
    )
    releases = releases_between(loaded.declaration.package, good, bad)
    click.echo(f"{len(releases)} releases of {loaded.declaration.package}. The runs go to {folder}")
    if any(release.date is None for release in releases):
        click.echo("The index gives no dates, so dependencies stay as near to the lock as they can.")
    bisection = Bisection(framework, request, folder, leeway, lambda line: click.echo(printable(line)))
    found = bisection.narrow(releases)
    if found is None:
        click.echo("There is no regression and no improvement between the two.")
        return
    last, first = found
    between = [each.version for each in releases[releases.index(last) + 1 : releases.index(first)]]
    also = f", or in one that was skipped: {', '.join(between)}" if between else ""
    click.echo(
        f"\nThe change came in {first.version}{also}. The last release without it is {last.version}.\n"
    )
    with open_side(bisection.run_of(last)) as before, open_side(bisection.run_of(first)) as after:
        WRITERS["table"](compare(before, after, leeway), sys.stdout)
