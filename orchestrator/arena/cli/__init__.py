"""The `arena` command. Each subcommand is a module that defines `command`, and imports what it needs late."""

import gc
import importlib
import io
import sys
from typing import Any

import click

from arena.errors import ArenaError, HarnessError, InputError, suggestion
from arena.util.text import printable
from arena_gateway.cpu_limit import TooSlow

INTERRUPTED = 130
_MODULES = {
    "bisect": "running.bisect",
    "compare": "reporting.compare",
    "guide": "reporting.guide",
    "images": "containers.images",
    "import": "authoring.import_",
    "invite": "containers.invite",
    "list": "authoring.list_",
    "new": "authoring.new",
    "report": "reporting.report",
    "run": "running.run",
    "serve": "running.serve",
    "show": "reporting.show",
    "validate": "authoring.validate",
    "view": "reporting.view",
    "wrap": "running.wrap",
}


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A terminal keeps its encoding. A file or a pipe may get JSON or HTML, which must stay whole.
            sys.stdout.reconfigure(
                encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace"
            )
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            ctx.fail(f"Unknown command {cmd_name!r}. {suggestion(cmd_name, _MODULES)}")
        command: click.Command = importlib.import_module(f"arena.cli.{_MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(50_000)  # by default, a sixth of the time for imports goes on finding no garbage
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            _fail(ctx, str(error), error.exit_status)
        except TooSlow as error:
            _fail(ctx, str(error), InputError.exit_status)
        except BrokenPipeError:
            raise  # as under `head`, and click ends quietly
        except OSError as error:  # a full disk or a read-only folder can meet any write
            cause = ": ".join(map(str, filter(None, [error.filename, error.strerror]))) or repr(error)
            _fail(ctx, cause, HarnessError.exit_status)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


def _fail(ctx: click.Context, cause: str, status: int) -> None:
    click.echo(f"Error: {printable(cause)}", err=True)
    ctx.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wirearena")
def main() -> None:
    """Run the same agent tasks through many frameworks, and compare them on the wire."""
