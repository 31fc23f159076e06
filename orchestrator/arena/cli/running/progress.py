"""What `arena run` prints. Progress is on standard error: bars on a terminal, and plain lines elsewhere."""

import contextlib
import shlex
import sys
from collections import Counter
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.text import Text

from arena.records import Score
from arena.report.run_report import RunReport
from arena.report.writers.brief import write_brief
from arena.report.writers.formats import WRITERS
from arena.runner.observer import Observer
from arena.runtimes.choice import describe_runtime
from arena.store import Store
from arena.util.own_command import own_command
from arena.util.text import printable


class ProgressDisplay:
    def __init__(self, bars: Progress, is_quiet: bool) -> None:
        self._is_quiet = is_quiet
        self._bars = bars
        self._tasks: dict[str, TaskID] = {}
        self._totals: dict[str, int] = {}
        self._outcomes: dict[str, Counter[str]] = {}

    def expect(self, framework: str, trials: int) -> None:
        self._tasks[framework] = self._bars.add_task(framework, total=trials)
        self._totals[framework] = trials
        self._outcomes[framework] = Counter()

    def advance(self, score: Score) -> None:
        self._bars.advance(self._tasks[score.framework])
        outcomes = self._outcomes[score.framework]
        outcomes[score.outcome] += 1
        if self._bars.disable and not self._is_quiet and outcomes.total() == self._totals[score.framework]:
            tally = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
            self.say(f"{score.framework}: {tally}")

    def say(self, message: str) -> None:
        self._bars.console.print(Text(printable(message)), soft_wrap=True)


@contextlib.contextmanager
def progress_display(is_quiet: bool = False) -> Iterator[ProgressDisplay]:
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    bars = Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    )
    with bars:
        yield ProgressDisplay(bars, is_quiet)


class Printer(Observer):
    def __init__(self, is_brief: bool = False) -> None:
        self._is_brief = is_brief

    def started(self, store: Store, live_terms: str | None) -> None:
        settings, trials = store.manifest.settings, store.manifest.planned_trials
        print(f"Runtime: {describe_runtime(settings.runtime)}. Mode: {settings.mode}. Trials: {trials:,}.")
        print(printable(f"{live_terms}\n") if live_terms else "", flush=True)

    def progress(self) -> contextlib.AbstractContextManager[ProgressDisplay]:
        return progress_display(is_quiet=self._is_brief)

    def stopped(self, store: Store) -> None:
        folder = shlex.quote(str(store.folder))
        again = " --upstream URL" if store.manifest.settings.mode == "live" else ""
        print(f"Stopped. To finish: arena run --resume {folder}{again}", file=sys.stderr)

    def finished(self, report: RunReport) -> None:
        if self._is_brief:
            write_brief(report, sys.stdout, own_command())
        else:
            WRITERS["table"](report, sys.stdout)
