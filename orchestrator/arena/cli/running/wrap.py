from pathlib import Path
from typing import Any

import click

from arena.cli.options import source_options


@click.command("wrap", context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--mode", type=click.Choice(["mock", "live", "replay"]), default="mock", show_default=True)
@source_options
@click.option("--script", type=click.Path(path_type=Path), help="Mock: a YAML list of steps for the model.")
@click.option(
    "--volatile", multiple=True, metavar="REGEX", help="Replay: request text to leave out of matching."
)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="KIND[@N[-M]]",
    help="A fault at request N, by its name in a script: 429, overflow, hang, cut, cut=length, omit=usage, "
    "empty, refusal and so on. Repeatable.",
)
@click.option("--keep-env", multiple=True, metavar="NAME", help="Leave this variable as it is. Repeatable.")
@click.option("--allow-unplayed", is_flag=True, help="Pass though a step, reply or fault was never reached.")
@click.option("--out", type=click.Path(path_type=Path), help="A new folder. Default: one under results/runs.")
def command(
    program: tuple[str, ...],
    script: Path | None,
    faults: tuple[str, ...],
    keep_env: tuple[str, ...],
    allow_unplayed: bool,
    out: Path | None,
    **options: Any,
) -> None:
    """Run any program against the gateway, and report on its traffic to standard error."""
    from arena.own_agent.proxy import Proxy
    from arena.own_agent.wrap import Wrapped, wrap
    from arena.store import new_run_folder

    wrapped = Wrapped(program, script, faults, keep_env, allow_unplayed)
    raise SystemExit(wrap(wrapped, Proxy(**options), out or new_run_folder()))
