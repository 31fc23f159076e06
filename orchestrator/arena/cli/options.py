"""The options that several commands share."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


class FiniteRange(click.FloatRange):
    """click's own range lets nan through, and inf where it has no upper bound."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a finite number.", param, ctx)


_SOURCE_OPTIONS = [
    click.option(
        "--key-env", metavar="NAME", help="Live: the key's variable. Default: a known provider's own."
    ),
    click.option(
        "--price",
        multiple=True,
        metavar="[MODEL=]IN,OUT[,CACHED]",
        help="Live: dollars for a million tokens, in place of the list price. Repeatable.",
    ),
    click.option(
        "--max-cost",
        type=FiniteRange(0, min_open=True),
        help="Live: the cap in US dollars. Default for a run or a cassette: 2.",
    ),
    click.option("--max-requests", type=click.IntRange(1), help="Live: the cap. Default for a run: 2,000."),
    click.option("--from", "recording", metavar="RUN", help="Replay: the recording."),
    click.option("--paced", is_flag=True, default=None, help="Replay: at the recorded pace, not at once."),
]


def program_options(command: Command) -> Command:
    """For a program that is not ours, which may use several providers."""
    upstream = click.option(
        "--upstream",
        multiple=True,
        metavar="[PROVIDER=]URL",
        help="Live: the base URL, ending in /v1. Or, for openai, anthropic or azure, as its SDK takes it.",
    )
    volatile = click.option(
        "--volatile", multiple=True, metavar="REGEX", help="Replay: request text to leave out of matching."
    )
    return upstream(source_options(volatile(command)))


def source_options(command: Command) -> Command:
    for option in reversed(_SOURCE_OPTIONS):
        command = option(command)
    return command
