"""The one patch that the host makes: a long `time.sleep` in a job is noted, and not slept."""

import contextlib
import threading
import time
from collections.abc import Iterator

SHORTEST_SKIPPED = 30.0

_real_sleep = time.sleep
_skipped: list[float] | None = None


def install() -> None:
    """Must run before the framework is imported, which may bind `sleep` by name."""
    time.sleep = _sleep  # type: ignore[assignment]


@contextlib.contextmanager
def skipping(enabled: bool) -> Iterator[list[float]]:
    global _skipped
    skipped: list[float] = []
    _skipped = skipped if enabled else None
    try:
        yield skipped
    finally:
        _skipped = None


def _sleep(seconds: float) -> None:
    # Background threads that sleep in a loop would spin, and they hold no trial up.
    if (
        _skipped is not None
        and seconds >= SHORTEST_SKIPPED
        and threading.current_thread() is threading.main_thread()
    ):
        _skipped.append(seconds)
    else:
        _real_sleep(seconds)
