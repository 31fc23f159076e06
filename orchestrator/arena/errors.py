"""Errors that end a command with a message and no traceback."""

import difflib
from collections.abc import Iterable


class ArenaError(Exception):
    exit_status = 1


class InputError(ArenaError):
    """Bad usage or input."""

    exit_status = 2


class HarnessError(ArenaError):
    """A fault of ours or of the machine, never a framework's."""


class Interrupted(HarnessError):
    """A worker, the queue or a gateway was lost. The trial may be run again, from its start."""


def suggestion(name: str, known: Iterable[str]) -> str:
    names = list(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"Did you mean {nearest[0]!r}?"
    more = f" and {len(names) - 20} more" if len(names) > 20 else ""
    return f"Choose from: {', '.join(names[:20])}{more}." if names else "There are none."


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    return InputError(f"Unknown {kind} {name!r}. {suggestion(name, known)}")
