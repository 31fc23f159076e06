import shlex
from pathlib import Path
from typing import Any

import click

from arena.cli.options import program_options


@click.command("wrap", context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--mode", type=click.Choice(["mock", "live", "replay"]), help="Default: mock.")
@click.option("--cassette", type=click.Path(dir_okay=False), help="Replay this file, or record it.")
@click.option(
    "--record",
    type=click.Choice(["none", "missing", "all"]),
    help="What to ask the providers for, and write to the cassette. Default: none.",
)
@click.option(
    "--mcp",
    multiple=True,
    metavar="VARIABLE",
    help="Stand before the MCP server whose URL is in it. Repeatable.",
)
@program_options
@click.option("--script", type=click.Path(path_type=Path), help="Mock: a YAML list of steps for the model.")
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
    cassette: str | None,
    record: str | None,
    **options: Any,
) -> None:
    """Run any program against the gateway, and report on its traffic to standard error."""
    from arena.errors import InputError
    from arena.own_agent.proxy import Proxy
    from arena.own_agent.wrap import Wrapped, wrap
    from arena.store import new_run_folder
    from arena.util.own_command import own_command

    if cassette and (options["mode"] or options["recording"] or script):
        raise InputError("--cassette takes the place of --mode, --from and --script.")
    if record and not cassette:
        raise InputError("--record needs --cassette FILE.")
    options["mode"] = "replay" if cassette else options["mode"] or "mock"
    if recording := cassette or options["recording"]:
        flags = [f"--{name}={each}" for name in ("mcp", "volatile") for each in options[name]]
        flags += [f"--keep-env={name}" for name in keep_env]
        again = shlex.join(["wrap", "--cassette", recording, "--record", "missing", *flags, "--", *program])
        options |= {
            "recording": recording,
            "record": record or "none",
            "record_command": f"{own_command()} {again}",
        }
    wrapped = Wrapped(program, script, faults, keep_env, allow_unplayed)
    raise SystemExit(wrap(wrapped, Proxy(**options), out or new_run_folder()))
