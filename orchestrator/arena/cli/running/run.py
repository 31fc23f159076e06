import shlex
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import FiniteRange, source_options

if TYPE_CHECKING:
    from arena.runner.request import RunRequest

_SECONDS = FiniteRange(0, 86_400, min_open=True)


class ProtocolChoice(click.Choice[str]):
    """Loads the protocols only once their names are needed, which `arena --help` does not."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from arena_gateway.protocols import PROTOCOLS

        return (*PROTOCOLS, "own", "compared", "all")


@click.command("run")
@click.option("--arena", "arenas", multiple=True, metavar="NAME|FILE", help="Repeatable. Default: all.")
@click.option(
    "--framework",
    "frameworks",
    multiple=True,
    metavar="NAME[@VERSION]|FOLDER",
    help="Repeatable. Default: all.",
)
@click.option(
    "--with", "packages", multiple=True, metavar="PACKAGE==VERSION", help="Move a package. Repeatable."
)
@click.option("--lock", type=click.Path(path_type=Path), help="Keep to your own pins, from this file.")
@click.option("--as-of", metavar="DATE", help="Resolve every package as of this date.")
@click.option("--item", "items", multiple=True, metavar="ID", help="Run only this item. Repeatable.")
@click.option(
    "--brief",
    is_flag=True,
    help="Print one screen, and add the baseline. With no arena or item, run what the headline needs.",
)
@click.option("--repeat", type=click.IntRange(1), help="Trials of each item. Default: 1.")
@click.option("--out", type=click.Path(path_type=Path), help="A new folder. Default: one under results/runs.")
@click.option(
    "--resume",
    is_flag=False,
    flag_value="",
    metavar="[RUN]",
    help="Finish a run: RUN, or the one in --out, or else the latest.",
)
@click.option("--mode", type=click.Choice(["mock", "live", "replay"]), help="Default: mock.")
@click.option("--upstream", metavar="URL", help="Live: the provider's base URL, ending in /v1.")
@source_options
@click.option("--concurrency", type=click.IntRange(1), help="Trials at once. Default in live mode: 4.")
@click.option(
    "--trust-model-code", is_flag=True, default=None, help="Run a model's or a recording's code here."
)
@click.option(
    "--runtime",
    type=click.Choice(["local", "docker"]),
    help="Default: docker if its stack is up, else local.",
)
@click.option(
    "--protocol",
    "protocols",
    multiple=True,
    type=ProtocolChoice(),
    help="Repeatable. Default: chat, where the framework has it. own: its route as it ships. "
    "compared: the protocols that each arena names for comparison.",
)
@click.option("--stream", is_flag=True, help="Stream the replies.")
@click.option("--no-stream", is_flag=True, help="Do not. With --stream, run both ways.")
@click.option(
    "--tools",
    multiple=True,
    type=click.Choice(["functions", "mcp"]),
    help="How an arena's tools reach the framework. Repeatable. Default: functions.",
)
@click.option(
    "--variant",
    "variants",
    multiple=True,
    type=click.Choice(["default", "pipeline", "handoff", "subagent", "native_output", "trimming"]),
    help="Repeatable. Default: all that an item has.",
)
@click.option(
    "--profile",
    "profiles",
    multiple=True,
    metavar="NAME",
    help="Repeatable. shipped (the default), hardened, hardened:ID for one cure, or an alternative that a "
    "framework declares, such as custom_url. all: shipped, and hardened too on the arenas of faults. "
    "cures, alternatives: each one alone, on the items that it claims.",
)
@click.option("--real-time", is_flag=True, default=None, help="Sit through a framework's long sleeps.")
@click.option("--model", help="Default in mock mode: gpt-4.1-mini, or claude-sonnet-4-5 on messages.")
@click.option("--temperature", type=FiniteRange(0, 2), help="Default: 0.")
@click.option(
    "--max-calls", type=click.IntRange(2, 1000), help="Model calls in a trial. Default: 10 or more."
)
@click.option(
    "--timeout", type=_SECONDS, help="Seconds for one request to the model. Default: 60; live, 120."
)
@click.option(
    "--deadline", type=_SECONDS, help="Seconds for one trial, anew after each pause. Default: 120; live, 600."
)
@click.option(
    "--workers", type=click.IntRange(1, 256), help="Processes for each framework. Default: by cores."
)
def command(out: Path | None, resume: str | None, brief: bool, **options: Any) -> None:
    """Run trials, and print the comparison."""
    from arena.runtimes.local_gateway import LocalGateway

    gateway = click.get_current_context().with_resource(LocalGateway())
    if options["runtime"] != "docker":
        gateway.start()  # now, so that its imports and ours go on side by side

    from arena.cli.running.progress import Printer
    from arena.runner import run as runner
    from arena.runner.request import for_the_headline
    from arena.util.own_command import own_command

    request = request_of(**options)
    if brief and resume is None:
        request = for_the_headline(request)
    context = runner.RunContext(Printer(brief), gateway, stop_signals=(signal.SIGTERM, signal.SIGHUP))
    if resume is None:
        result = runner.run(request, out, context)
    else:
        result = runner.resume(request, Path(resume) if resume else out, context)
    print(f"Charts and evidence: {result.folder / runner.PAGE}")
    if not brief:
        print(f"To read one trial: {own_command()} show {shlex.quote(str(result.folder))} FRAMEWORK ITEM")
    raise SystemExit(1 if result.has_harness_fault else 0)


def request_of(
    *,
    arenas: tuple[str, ...] = (),
    frameworks: tuple[str, ...] = (),
    protocols: tuple[str, ...] = (),
    stream: bool = False,
    no_stream: bool = False,
    workers: int | None = None,
    concurrency: int | None = None,
    upstream: str | None = None,
    packages: tuple[str, ...] = (),
    lock: Path | None = None,
    as_of: str | None = None,
    **settings: Any,
) -> "RunRequest":
    """Turns the command's options into a request, which holds only the settings that were given."""
    from arena.environments.repin import Pins
    from arena.runner.request import RunRequest
    from arena_gateway.protocols import PROTOCOLS

    settings["streams"] = [streamed for streamed, wanted in ((False, no_stream), (True, stream)) if wanted]
    settings["protocols"] = tuple(
        each for name in protocols for each in (PROTOCOLS if name == "all" else [name])
    )
    given = {
        name: list(dict.fromkeys(value)) if isinstance(value, tuple) else value
        for name, value in settings.items()
    }
    given = {name: value for name, value in given.items() if value not in (None, [])}
    return RunRequest(arenas, frameworks, given, workers, concurrency, upstream, Pins(packages, lock, as_of))
