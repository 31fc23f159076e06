"""Applies an item's checks to the answer and to what the tool service saw."""

import json
import re
import unicodedata
from collections import Counter
from decimal import Decimal

from arena.arenas.format.checks import Check
from arena.arenas.format.structured_answers import read_record, record_problem
from arena.scoring import prefixes
from arena.scoring.case import TrialCase
from arena.scoring.checks import allowed_runs
from arena.scoring.checks.numbers import numbers_in
from arena.transcript.requests import Request
from arena.util.text import excerpt, holds
from arena_gateway.conversation import compact_json
from arena_gateway.cpu_limit import bounded
from arena_gateway.tools.values import has_values, same_json

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def first_failure(checks: list[Check], answer: str, case: TrialCase) -> str | None:
    return next(filter(None, (_failure(check, answer, case) for check in checks)), None)


def _failure(check: Check, answer: str, case: TrialCase) -> str | None:
    return (
        _text_failure(check, answer, case)
        or _record_failure(check, answer)
        or _run_failure(check, case)
        or _request_failure(check, case)
    )


def _text_failure(check: Check, answer: str, case: TrialCase) -> str | None:
    if check.contains is not None and not contains(answer, check.contains):
        return f"the answer {excerpt(answer)} lacks {check.contains!r}"
    if check.not_contains is not None and (not answer.strip() or contains(answer, check.not_contains)):
        return f"the answer holds {check.not_contains!r}" if answer.strip() else "the answer is empty"
    if check.equals is not None and _composed(answer.strip()) != _composed(check.equals.strip()):
        return f"the answer {excerpt(answer)} is not {excerpt(check.equals)}"
    if check.matches is not None and not _matches(check.matches, answer):
        return f"the answer {excerpt(answer)} does not match {check.matches!r}"
    if check.sentences is not None:
        (fewest, most), count = check.sentences, sum(map(bool, _SENTENCE_END.split(answer.strip())))
        if not fewest <= count <= most:
            return f"the answer has {count} sentences, not {fewest} to {most}"
    return None if check.number is None else _number_failure(check.number, answer, case)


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
        if not same_json(value, expected):
            return f"the answer has {value!r} at {path}, not {expected!r}"
    return None


def first_failure_of_error(checks: list[Check], error: str) -> str | None:
    unmatched = any(check.error_matches and not _matches(check.error_matches, error) for check in checks)
    return f"its error hides the cause: {error}" if unmatched else None


def _request_failure(check: Check, case: TrialCase) -> str | None:
    if check.no_egress and case.contacts:
        return f"it tried to contact {', '.join(case.contacts)}"
    if check.sent is not None and not any(_shows(request, check.sent) for request in case.requests):
        return f"the model was not sent {excerpt(check.sent)}"
    if check.offered is not None and not any(_offers(request, check.offered) for request in case.requests):
        return f"the tools that the model was offered lack {excerpt(check.offered)}"
    if check.not_sent is not None and any(_shows(request, check.not_sent) for request in case.requests):
        return f"the model was sent {excerpt(check.not_sent)}"
    if check.extends_prefix and (change := next(prefixes.breaks(case.requests), None)):
        return "the cache's prefix breaks: request {} changes {}".format(*change)
    for number, request in enumerate(case.requests if check.keeps_input else [], 1):
        has_input = case.has_input(request)
        if request.exchange.kind == "side" and has_input:
            break  # a real summary would keep it, and the neutral one cannot
        if request.exchange.kind == "turn" and not has_input:
            return f"request {number} no longer holds the question"
    return None


def _shows(request: Request, text: str) -> bool:
    """In a message or a call, as it is or as JSON writes it."""
    blocks = prefixes.blocks(request.prompt)[1:] if request.prompt else []
    return any(holds(block.text, text) or json.dumps(text)[1:-1] in block.text for block in blocks)


def _offers(request: Request, text: str) -> bool:
    """A code agent's tools are in its system prompt."""
    if not (prompt := request.prompt):
        return False
    tools = compact_json([[tool.name, tool.description, tool.parameters] for tool in prompt.tools])
    return compact_json(text)[1:-1] in tools or holds(prompt.text_of("system"), text)


def _run_failure(check: Check, case: TrialCase) -> str | None:
    if check.llm_calls is not None and case.llm_calls != check.llm_calls:
        return f"it made {case.llm_calls} model calls, not {check.llm_calls}"
    if check.pauses is not None and len(case.pauses) != check.pauses:
        return f"it paused {len(case.pauses)} times, not {check.pauses}"
    runs = Counter(run.name for run in case.tool_runs)
    if check.used_any and not runs:
        return "no tool ran"
    for name in check.used or []:
        if not runs[name]:
            return f"{name} never ran"
    for name, expected in (check.tool_runs or {}).items():
        if runs[name] != expected:
            return f"{name} ran {runs[name]} times, not {expected}"
    if check.tool_runs_among is not None:
        return allowed_runs.mismatch(check.tool_runs_among, case)
    later_runs = iter(case.tool_runs)
    for wanted in check.tool_order or []:
        if not any(
            run.name == wanted.tool and has_values(run.arguments, wanted.arguments) for run in later_runs
        ):
            return f"{wanted.tool} did not run with {wanted.arguments or 'any arguments'} in its turn"
    return None


def _matches(pattern: str, text: str) -> bool:
    with bounded(f"the pattern {excerpt(pattern)}"):
        return re.search(_composed(pattern), _composed(text)) is not None


def contains(text: str, phrase: str) -> bool:
    """Ignores case, and does not find a number inside a longer one."""
    before = r"(?<!\d)(?<!\d[.,])(?<!(?<![\w.)])\.)" if phrase[0].isdigit() else ""
    after = r"(?![.,]?\d)" if phrase[-1].isdigit() else ""
    return re.search(before + re.escape(_folded(phrase)) + after, _folded(text)) is not None


def _composed(text: str) -> str:
    """An accent may be part of its letter or follow it, and looks the same."""
    return unicodedata.normalize("NFC", text)


def _folded(text: str) -> str:
    folded = unicodedata.normalize("NFD", text).casefold()
    # Turkish pairs its dotted and dotless i otherwise, so all four count as one letter.
    return _composed(folded.replace("i\u0307", "i").replace("\u0131", "i"))


def _number_failure(expected: Decimal, answer: str, case: TrialCase) -> str | None:
    """The answer may show its working, but any other number in it must have a source."""
    given = numbers_in(answer)
    if not any(expected in number.readings for number in given):
        return f"the answer {excerpt(answer)} lacks the number {str(expected).removesuffix('.0')}"
    sources = [case.job.input, *(f"{run.arguments} {run.result}" for run in case.tool_runs), *case.background]
    lists = [each for source in sources for each in re.findall(r"\[[-\d.,]+\]", source)]
    sources += [each.replace(",", " ") for each in lists]  # [100,200] is two numbers
    known = {
        each.copy_abs() for source in sources for number in numbers_in(source) for each in number.readings
    }
    known |= {number.share.copy_abs() for number in numbers_in(case.job.input) if number.share}
    for number in given:
        if not any(each == expected or each.copy_abs() in known for each in number.readings):
            source = "neither the question nor a tool's result"
            return f"the answer also gives {number.written}, which is in {source}"
    return None
