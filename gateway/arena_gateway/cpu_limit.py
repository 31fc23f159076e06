"""Bounds the work of users' regular expressions and schemas, which can be exponential."""

import contextlib
import signal
import threading
from collections.abc import Iterator

LONGEST_MATCH = 1.0  # CPU seconds


class TooSlow(Exception):
    def __str__(self) -> str:
        return f"{self.args[0]} took more than {LONGEST_MATCH:g} s to match. Look for nested repeats in it."


@contextlib.contextmanager
def bounded(what: str) -> Iterator[None]:
    """`re` has no time limit, but it does heed signals. Python gives those to the main thread alone."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def give_up(*_: object) -> None:
        raise TooSlow(what)

    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST_MATCH)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
