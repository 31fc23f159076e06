"""One side of a comparison: a run's folder, a JSON report, or the reference results."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from arena.compare.baseline_file import read_baseline
from arena.recordings.opening import read_recording
from arena.records import Manifest, Score
from arena.report.run_report import RunReport
from arena.report.summary import SUMMARY, read_summary
from arena.report.trial.outline import ReplyMark, outline, reply_marks
from arena.scoring.totals import hash_requests
from arena.store import Store
from arena_gateway.capture import Exchange


@dataclass(frozen=True)
class Side:
    name: str
    manifest: Manifest
    scores: list[Score]
    # Of a trial. None: it is not kept.
    outline: Callable[[Score], list[str] | None] = lambda _: None
    replies: Callable[[Score], list[ReplyMark] | None] = lambda _: None
    requests_hash: Callable[[Score], str] = lambda score: score.requests_hash
    keeps_requests: bool = True
    # Of a program's traffic, where they are kept.
    conversations: list[Score] | None = None
    program: Score | None = None

    @property
    def is_finished(self) -> bool:
        return len(self.scores) >= self.manifest.planned_trials


@contextlib.contextmanager
def open_side(path: Path) -> Iterator[Side]:
    if (path / SUMMARY).exists():
        summary = read_summary(path)
        yield Side(str(path), summary.manifest, summary.scores, keeps_requests=False)
    elif path.is_dir() or path.suffix.lower() in (".yaml", ".yml"):
        with read_recording(path) as store:
            yield _stored_side(store)
    else:
        baseline = read_baseline(path)
        yield Side(
            str(path),
            baseline.manifest,
            baseline.trials,
            baseline.outline,
            baseline.replies_of,
            conversations=baseline.conversations,
            program=baseline.program,
        )


def _stored_side(store: Store) -> Side:
    report = RunReport(store)

    def exchanges(score: Score) -> list[Exchange]:
        return report.evidence(score)[0].exchanges

    return Side(
        str(store.folder),
        store.manifest,
        report.scores,
        lambda score: list(outline(exchanges(score), store.manifest.volatile(score.framework))),
        lambda score: reply_marks(exchanges(score)),
        lambda score: score.requests_hash or hash_requests(exchanges(score)),
        conversations=report.conversations if report.traffic else None,
        program=report.traffic.program if report.traffic else None,
    )
