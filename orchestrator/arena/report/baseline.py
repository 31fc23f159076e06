"""The JSON report. A team commits it as a baseline, so it has one record a line and diffs well."""

import hashlib
from collections.abc import Iterable
from itertools import islice
from typing import TextIO

import msgspec

from arena.records import Manifest, Score, TrialKey
from arena.report.outline import outline
from arena.report.run_report import RunReport

_MOST_OUTLINES = 10_000


class Baseline(msgspec.Struct):
    manifest: Manifest
    trials: list[Score]
    # So that a later comparison can show how the requests changed. Each text is kept once, by its hash.
    outlines: dict[str, str] = {}
    texts: dict[str, str] = {}

    def outline(self, trial: TrialKey) -> list[str] | None:
        hashes = self.outlines.get(_name(trial))
        return None if hashes is None else [self.texts.get(each, "") for each in hashes.split()]


def write_baseline(report: RunReport, out: TextIO) -> None:
    outlines = {}
    texts: dict[str, str] = {}
    for score in islice((score for score in report.scores if not score.repeat), _MOST_OUTLINES):
        hashed = [(_hash(text), text) for text in outline(report.store, score)]
        outlines[_name(score)] = " ".join(digest for digest, _ in hashed)
        texts.update(hashed)
    out.write(f'{{"manifest": {msgspec.json.format(_json(report.manifest))},\n')
    out.write(f'"remarks": {_json(report.remarks())},\n"trials": [')
    _write_lines(map(_json, report.scores), out)
    for opening, mapping in (('],\n"outlines": {', outlines), ('},\n"texts": {', texts)):
        out.write(opening)
        _write_lines((f"{_json(key)}: {_json(value)}" for key, value in mapping.items()), out)
    out.write("}}\n")


def _write_lines(lines: Iterable[str], out: TextIO) -> None:
    out.writelines(f"{',' if index else ''}\n{line}" for index, line in enumerate(lines))
    out.write("\n")


def _name(trial: TrialKey) -> str:
    """Repeats share the first one's outline."""
    return "/".join(map(str, trial.key[:-1]))


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
