"""The `arena` command. Each subcommand is a module of `arena.commands`, and imports what it needs late."""

import importlib
import pkgutil
from typing import Any

import click

from arena import commands
from arena.errors import ArenaError, suggestion
from arena.report.text import printable

INTERRUPTED = 130
_MODULES = {module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            ctx.fail(f"Unknown command {cmd_name!r}. {suggestion(cmd_name, _MODULES)}")
        command: click.Command = importlib.import_module(f"arena.commands.{_MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wirearena")
def main() -> None:
    """Run the same agent tasks through many frameworks, and compare them on the wire."""
