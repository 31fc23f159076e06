"""One side of a comparison: a run's folder, a JSON report, or the reference results."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.errors import InputError
from arena.records import FORMAT_VERSION, Manifest, Score
from arena.report.baseline import Baseline
from arena.report.outline import outline
from arena.report.run_report import RunReport
from arena.report.summary import SUMMARY, read_summary
from arena.store import read_run


@dataclass(frozen=True)
class Side:
    name: str
    manifest: Manifest
    scores: list[Score]
    outline: Callable[[Score], list[str] | None] = lambda _: None  # None: it keeps no requests


@contextlib.contextmanager
def open_side(path: Path) -> Iterator[Side]:
    if (path / SUMMARY).exists():
        summary = read_summary(path)
        yield Side(str(path), summary.manifest, summary.scores)
    elif path.is_dir():
        with read_run(path) as store:
            scores = RunReport(store).scores
            yield Side(str(path), store.manifest, scores, lambda score: list(outline(store, score)))
    else:
        baseline = _read_baseline(path)
        yield Side(str(path), baseline.manifest, baseline.trials, baseline.outline)


def _read_baseline(path: Path) -> Baseline:
    try:
        baseline = msgspec.json.decode(path.read_text("utf-8-sig"), type=Baseline)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not the output of `arena report --format json`: {error}") from None
    if baseline.manifest.format_version > FORMAT_VERSION:
        raise InputError(f"{path} has a format newer than this wirearena reads. Upgrade it.")
    if strays := {trial.framework for trial in baseline.trials} - set(baseline.manifest.frameworks):
        raise InputError(f"{path} has trials of {min(strays)}, which its manifest does not list.")
    return baseline
