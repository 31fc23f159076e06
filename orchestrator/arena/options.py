"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_SOURCE_OPTIONS = [
    click.option("--upstream", metavar="URL", help="Live: the provider's base URL, ending in /v1."),
    click.option(
        "--key-env", metavar="NAME", help="Live: the key's variable. Default: the provider's usual."
    ),
    click.option(
        "--max-cost",
        type=click.FloatRange(0, min_open=True),
        help="Live: the cap in US dollars. Default for a run: 2.",
    ),
    click.option("--max-requests", type=click.IntRange(1), help="Live: the cap. Default for a run: 2,000."),
    click.option("--from", "recording", metavar="RUN", help="Replay: the recording."),
    click.option("--paced", is_flag=True, default=None, help="Replay: at the recorded pace, not at once."),
]


def source_options(command: Command) -> Command:
    for option in reversed(_SOURCE_OPTIONS):
        command = option(command)
    return command
