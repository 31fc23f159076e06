"""Applies an item's checks to the answer and to what the tool service saw."""

import math
import re
from collections import Counter

from arena.arena_files.checks import Check
from arena.arena_files.records import read_record, record_problem
from arena.scoring import allowed_runs, prefixes
from arena.scoring.transcript import Transcript, excerpt
from arena_gateway.patience import bounded

_NUMBER = re.compile(r"(?:(?<![\w)])-)?(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def first_failure(checks: list[Check], answer: str, transcript: Transcript) -> str | None:
    return next(filter(None, (_failure(check, answer, transcript) for check in checks)), None)


def _failure(check: Check, answer: str, transcript: Transcript) -> str | None:
    return (
        _text_failure(check, answer, transcript)
        or _record_failure(check, answer)
        or _run_failure(check, transcript)
        or _request_failure(check, transcript)
    )


def _text_failure(check: Check, answer: str, transcript: Transcript) -> str | None:
    if check.contains is not None and not contains(answer, check.contains):
        return f"the answer {excerpt(answer)} lacks {check.contains!r}"
    if check.not_contains is not None and (not answer.strip() or contains(answer, check.not_contains)):
        return f"the answer holds {check.not_contains!r}" if answer.strip() else "the answer is empty"
    if check.equals is not None and answer.strip() != check.equals.strip():
        return f"the answer {excerpt(answer)} is not {excerpt(check.equals)}"
    if check.matches is not None and not _matches(check.matches, answer):
        return f"the answer {excerpt(answer)} does not match {check.matches!r}"
    if check.sentences is not None:
        (fewest, most), count = check.sentences, sum(map(bool, _SENTENCE_END.split(answer.strip())))
        if not fewest <= count <= most:
            return f"the answer has {count} sentences, not {fewest} to {most}"
    return None if check.number is None else _number_failure(check.number, answer, transcript)


def _record_failure(check: Check, answer: str) -> str | None:
    if check.json_schema is not None and (problem := record_problem(answer, check.json_schema)):
        return f"the answer does not fit the schema: {problem}"
    for path, expected in (check.json_paths or {}).items():
        try:
            value = read_record(answer)
            for key in re.findall(r"[^.\[\]]+", path.removeprefix("$")):
                value = value[int(key) if isinstance(value, list) else key]
        except (ValueError, LookupError, TypeError):
            return f"the answer {excerpt(answer)} has nothing at {path}"
        if value != expected or isinstance(value, bool) != isinstance(expected, bool):
            return f"the answer has {value!r} at {path}, not {expected!r}"
    return None


def first_failure_of_error(checks: list[Check], error: str) -> str | None:
    unmatched = any(check.error_matches and not _matches(check.error_matches, error) for check in checks)
    return f"its error hides the cause: {error}" if unmatched else None


def _request_failure(check: Check, transcript: Transcript) -> str | None:
    if check.no_egress and transcript.contacts:
        return f"it tried to contact {', '.join(transcript.contacts)}"
    if check.extends_prefix and (change := next(prefixes.breaks(transcript.requests), None)):
        return f"the cache's prefix breaks: {change}"
    for number, request in enumerate(transcript.requests if check.keeps_input else [], 1):
        has_input = transcript.has_input(request)
        if request.exchange.kind == "side" and has_input:
            break  # a real summary would keep it, and the neutral one cannot
        if request.exchange.kind == "turn" and not has_input:
            return f"request {number} no longer holds the question"
    return None


def _run_failure(check: Check, transcript: Transcript) -> str | None:
    if check.llm_calls is not None and transcript.llm_calls != check.llm_calls:
        return f"it made {transcript.llm_calls} model calls, not {check.llm_calls}"
    if check.pauses is not None and len(transcript.pauses) != check.pauses:
        return f"it paused {len(transcript.pauses)} times, not {check.pauses}"
    runs = Counter(run.name for run in transcript.tool_runs)
    if check.used_any and not runs:
        return "no tool ran"
    for name in check.used or []:
        if not runs[name]:
            return f"{name} never ran"
    for name, expected in (check.tool_runs or {}).items():
        if runs[name] != expected:
            return f"{name} ran {runs[name]} times, not {expected}"
    if check.tool_runs_among is not None:
        return allowed_runs.mismatch(check.tool_runs_among, transcript)
    later_runs = iter(transcript.tool_runs)
    for wanted in check.tool_order or []:
        if not any(
            run.name == wanted.tool and wanted.arguments.items() <= run.arguments.items()
            for run in later_runs
        ):
            return f"{wanted.tool} did not run with {wanted.arguments or 'any arguments'} in its turn"
    return None


def _matches(pattern: str, text: str) -> bool:
    with bounded(f"the pattern {excerpt(pattern)}"):
        return re.search(pattern, text) is not None


def contains(text: str, phrase: str) -> bool:
    """Ignores case, and does not find a number inside a longer one."""
    before = r"(?<!\d)(?<!\d[.,])" if phrase[0].isdigit() else ""
    after = r"(?![.,]?\d)" if phrase[-1].isdigit() else ""
    return re.search(before + re.escape(phrase) + after, text, re.IGNORECASE) is not None


def _number_failure(expected: float, answer: str, transcript: Transcript) -> str | None:
    """The answer may show its working, but any other number in it must have a source."""
    given = _numbers(answer)
    if not any(math.isclose(number, expected) for number in given):
        return f"the answer {excerpt(answer)} lacks the number {expected:.15g}"
    sources = [transcript.job.input, *(f"{run.arguments} {run.result}" for run in transcript.tool_runs)]
    known = {abs(number) for source in sources for number in _numbers(source)}
    known |= {float(percent) / 100 for percent in re.findall(r"(\d+(?:\.\d+)?) ?%", transcript.job.input)}
    for number in given:
        if not math.isclose(number, expected) and abs(number) not in known:
            return (
                f"the answer also gives {number:.15g}, which is in neither the question nor a tool's result"
            )
    return None


def _numbers(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(text.replace("\N{MINUS SIGN}", "-"))]
