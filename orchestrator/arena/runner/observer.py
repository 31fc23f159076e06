"""How a caller follows a run that is under way."""

import contextlib

from arena.records import Score
from arena.report.run_report import RunReport
from arena.runner.scheduler import Progress
from arena.store import Store


class Observer:
    """Is told each stage of a run. This one ignores them all."""

    def started(self, store: Store, live_terms: str | None) -> None:
        """The run has its folder. A live one says where it sends requests, and within which caps."""

    def progress(self) -> contextlib.AbstractContextManager[Progress]:
        """Is open while the trials run."""
        return contextlib.nullcontext(_NoProgress())

    def stopped(self, store: Store) -> None:
        """An error or a signal has ended the run, which can be resumed."""

    def finished(self, report: RunReport) -> None:
        """Every trial is stored. The report can be read only during this call."""


class _NoProgress:
    def expect(self, framework: str, trials: int) -> None:
        pass

    def advance(self, score: Score) -> None:
        pass

    def say(self, message: str) -> None:
        pass
