import sys
from pathlib import Path
from typing import Any

import click


@click.command("guide")
@click.option("--pause", is_flag=True, help="It must wait for a person's approval.")
@click.option(
    "--survive-crash", is_flag=True, help="It must resume from a pause after its process is killed."
)
@click.option("--guard", is_flag=True, help="It must let a policy deny a call.")
@click.option("--pass", "arenas", multiple=True, metavar="ARENA", help="It must pass all of it. Repeatable.")
@click.option(
    "--loop",
    type=click.Choice(["conversation", "short", "long"]),
    help="What a task is: a support conversation, a few calls, or dozens. Default: the first that was run.",
)
@click.option("--roles", type=click.IntRange(1), help="Agents that share a task. Default: 1.")
@click.option(
    "--mechanism",
    type=click.Choice(["pipeline", "handoff", "subagent"]),
    help="How they must delegate. Default: each framework's cheapest way.",
)
@click.option("--volume", type=click.IntRange(1, 10**12), help="Tasks a month. Default: 100,000.")
@click.option("--model", help="Whose protocol and list prices to use. Default: gpt-4.1-mini.")
@click.option(
    "--from", "run", type=click.Path(path_type=Path), metavar="RUN", help="Default: the reference results."
)
@click.option(
    "--hazards", type=click.IntRange(0), default=0, help="List this many of what each framework lost."
)
@click.option(
    "--format", "form", type=click.Choice(["table", "md", "json"]), default="table", show_default=True
)
def command(
    pause: bool,
    survive_crash: bool,
    guard: bool,
    arenas: tuple[str, ...],
    run: Path | None,
    hazards: int,
    form: str,
    **workload: Any,
) -> None:
    """State your needs, and get the frameworks that meet them, with their cost and hazards."""
    from arena.errors import InputError, unknown
    from arena.guide import REFERENCE, advise, load_results
    from arena.guide.needs import CAPABILITIES, GUARD, KILL, PAUSE, Needs
    from arena.guide.output import WRITERS

    summary = load_results(run or REFERENCE)
    for arena in arenas:
        if arena not in summary.manifest.arena_hashes:
            raise unknown("arena", arena, summary.manifest.arena_hashes)
    asked = {PAUSE: pause, KILL: survive_crash, GUARD: guard}
    required = {need: CAPABILITIES[need] for need in asked if asked[need]} | {
        arena: arena for arena in arenas
    }
    needs = Needs(required, **{name: value for name, value in workload.items() if value is not None})
    if needs.mechanism and needs.roles == 1:
        raise InputError("--mechanism needs --roles 2 or more.")
    WRITERS[form](advise(summary, needs), hazards, sys.stdout)
