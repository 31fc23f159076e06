"""The JSON report. A team commits it as a baseline, so it has one record a line and diffs well."""

from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import TextIO

import msgspec

from arena.records import Manifest, Score, TrialKey
from arena.report.run_report import RunReport
from arena.report.trial.outline import ReplyMark, outline, reply_marks, short_hash

_NAME_FIELDS = ("framework", "version", "variant", "profile", "protocol", "stream", "arena", "item", "repeat")
_figures = attrgetter("attempts", "request_bytes", "prompt_tokens", "completion_tokens", "answer")


class Baseline(msgspec.Struct, dict=True):
    manifest: Manifest
    trials: list[Score]
    # Of a program's traffic, whose one trial is the whole. None: they are not kept.
    conversations: list[Score] | None = None
    program: Score | None = None  # the whole, with no regard to its conversations
    # What each trial sent. Each text is kept once, by its hash. A repeat is left out if it is like the first.
    outlines: dict[str, str] = {}
    texts: dict[str, str] = {}
    # The marks of the replies, unless an arena scripted them. None: an early baseline, which also has
    # outlines only for first repeats, and for at most 10,000.
    replies: dict[str, list[ReplyMark]] | None = None

    def outline(self, trial: Score) -> list[str] | None:
        hashes = self.outlines.get(_name(trial))
        if hashes is None and (self.replies is not None or self._is_like_the_first(trial)):
            hashes = self.outlines.get(_first_name(trial))
        if hashes is None or not all(each in self.texts for each in hashes.split()):
            return None
        return [self.texts[each] for each in hashes.split()]

    def replies_of(self, trial: Score) -> list[ReplyMark] | None:
        return (self.replies or {}).get(_name(trial))

    def _is_like_the_first(self, trial: Score) -> bool:
        return bool(self._first_figures.get(_first_name(trial)) == _figures(trial))

    @cached_property
    def _first_figures(self) -> dict[str, object]:
        return {_name(trial): _figures(trial) for trial in self.trials if not trial.repeat}


def write_baseline(report: RunReport, out: TextIO) -> None:
    outlines: dict[str, str] = {}
    texts: dict[str, str] = {}
    replies = {}
    is_scripted = report.manifest.settings.mode == "mock"
    first = None
    for score in report.scores + report.conversations:
        first = first if score.repeat else score
        if is_scripted and first and _repeats(score, first):
            continue
        exchanges = report.evidence(score)[0].exchanges
        if report.traffic or not is_scripted:
            replies[_name(score)] = reply_marks(exchanges)
        said = outline(exchanges, report.manifest.volatile(score.framework))
        hashed = [(short_hash(text.encode()), text) for text in said]
        texts.update(hashed)
        if (hashes := " ".join(digest for digest, _ in hashed)) != outlines.get(_first_name(score)):
            outlines[_name(score)] = hashes
    out.write(f'{{"manifest": {msgspec.json.format(_json(report.manifest))},\n')
    out.write(f'"remarks": {_json(report.remarks())},\n"trials": [')
    _write_lines(map(_json, report.scores), out)
    out.write("]")
    if report.traffic:
        out.write(f',\n"program": {_json(report.traffic.program)},\n"conversations": [')
        _write_lines(map(_json, report.conversations), out)
        out.write("]")
    for name, mapping in (("replies", replies), ("outlines", outlines), ("texts", texts)):
        out.write(f',\n"{name}": {{')
        _write_lines((f"{_json(key)}: {_json(value)}" for key, value in mapping.items()), out)
        out.write("}")
    out.write("}\n")


def _repeats(trial: Score, first: Score) -> bool:
    """Whether it is a later repeat that sent the very same bytes."""
    is_later = bool(trial.repeat) and _first_name(trial) == _name(first)
    return is_later and bool(trial.requests_hash) and trial.requests_hash == first.requests_hash


def _write_lines(lines: Iterable[str], out: TextIO) -> None:
    out.writelines(f"{',' if index else ''}\n{line}" for index, line in enumerate(lines))
    out.write("\n")


def _name(trial: TrialKey) -> str:
    return f"{_first_name(trial)} #{trial.repeat}" if trial.repeat else _first_name(trial)


def _first_name(trial: TrialKey) -> str:
    """A later dimension is named only where it departs from its default, so older baselines keep pairing."""
    later = (f"{name}={value}" for name, value in trial.departures().items() if name not in _NAME_FIELDS)
    return "/".join([*(str(getattr(trial, name)) for name in _NAME_FIELDS if name != "repeat"), *later])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
