import sys

import click


@click.command("list")
@click.argument("what", type=click.Choice(["frameworks", "arenas"]), required=False)
def command(what: str | None) -> None:
    """List the built-in frameworks and arenas."""
    from arena.catalogue import arenas_table, frameworks_table
    from arena.report.terminal import print_tables

    makers = {"frameworks": frameworks_table, "arenas": arenas_table}
    print_tables((make() for name, make in makers.items() if what in (None, name)), sys.stdout)
