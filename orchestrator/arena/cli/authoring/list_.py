import sys

import click


@click.command("list")
@click.argument("what", type=click.Choice(["frameworks", "footprints", "arenas"]), required=False)
@click.option("--measure", is_flag=True, help="First install every framework, and measure its footprint.")
def command(what: str | None, measure: bool) -> None:
    """List the built-in frameworks, their footprints, and the arenas."""
    from arena.cli.listing import arenas_table, footprints_table, frameworks_table
    from arena.report.writers.terminal import print_tables

    if measure:
        import asyncio

        from arena.frameworks import load_frameworks
        from arena.runtimes.local import measure_footprints

        asyncio.run(measure_footprints(load_frameworks(["all"]), lambda line: click.echo(line, err=True)))
    makers = {"frameworks": frameworks_table, "footprints": footprints_table, "arenas": arenas_table}
    print_tables((make() for name, make in makers.items() if what in (None, name)), sys.stdout)
