"""The rules for one trial against its counterpart."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from arena.compare.rules.evidence import Evidence
from arena.compare.rules.findings import (
    Count,
    Ending,
    Finding,
    InvariantChange,
    Measure,
    Recount,
    TextLoss,
    TextUnknown,
    Verdict,
)
from arena.compare.text.lost_text import lost_text
from arena.errors import InputError
from arena.findings.results import counted
from arena.records import Score, Split
from arena.report.losses import ending, harm

_ENDS_THE_WORKER = ("timed_out", "crashed", "slow")  # worse than an error that the caller can catch
_VOLATILE_TOKENS = 4  # a call's allowance for each pattern that is declared volatile


@dataclass(frozen=True)
class Leeway:
    tolerance: float = 2.0  # the rise in tokens, in percent, that is still no regression
    accepted: Collection[str] = ()  # the ids of lost texts
    volatile: Collection[str] = ()  # patterns, beside those that the runs declare

    def __post_init__(self) -> None:
        if math.isnan(self.tolerance):
            raise InputError("--tolerance: nan is not a number.")
        for pattern in self.volatile:
            try:
                re.compile(pattern)
            except re.error as error:
                raise InputError(f"--volatile {pattern!r} is not a regular expression: {error}") from None


def with_same_replies(old: Evidence, new: Evidence, leeway: Leeway) -> list[Finding]:
    """The model did the same, so every difference is the agent's."""
    endings = list(_endings(old.score, new.score))
    ended_early = any(each.verdict == "regression" for each in endings) and (
        new.score.llm_calls < old.score.llm_calls
    )
    return [
        *endings,
        *_breaches(old.score, new.score),
        *_counts(old, new, leeway.tolerance),
        # All that a trial did not live to send is no second finding.
        *_texts(old, new, leeway, new.score.attempts if ended_early else None),
    ]


def with_other_replies(old: Evidence, new: Evidence, leeway: Leeway, shared_replies: int) -> list[Finding]:
    """Only what no reply excuses. Pass rates and costs are left to the intervals."""
    was, now = old.score, new.score
    is_exempt = len(counted([was, now])) == 2 and not new_harms(was, now)
    findings = [] if is_exempt else list(_endings(was, now))
    findings += [finding for finding in _breaches(was, now) if finding.is_broken]
    # An early baseline keeps only an item's first repeat, which has answered for its instructions.
    if not was.repeat or (old.requests is not None and new.requests is not None):
        findings += _texts(old, new, leeway, shared_replies + 1)
    return findings


def harms(score: Score) -> set[str]:
    """What must never newly happen, whatever the model says."""
    happened = {
        "wrong effect": score.wrong_effect,
        "error": score.outcome in ("raised", *_ENDS_THE_WORKER),
        "end of the worker": score.outcome in _ENDS_THE_WORKER,
    }
    return {name for name, did in happened.items() if did}


def new_harms(old: Score, new: Score) -> set[str]:
    # To raise an error is the cure for a silent loss or a wrong effect.
    cure = {"error"} if old.wrong_effect or old.outcome in ("silent", "flagged") else set()
    return harms(new) - harms(old) - cure


def _endings(old: Score, new: Score) -> Iterator[Finding]:
    if new_harms(old, new):
        yield Ending("regression", old, new)
    elif old.outcome == "harness_error":  # nothing is known of how it would have ended
        yield Ending("improvement" if new.outcome == "passed" else "unjudged", old, new)
    elif ending(old) != ending(new) or new.outcome == "harness_error":
        yield Ending(_ending_verdict(old, new), old, new)
    elif new.wrong_effect and old.tool_runs and new.tool_runs and len(old.tool_runs) < len(new.tool_runs):
        yield Count("regression", "tool runs", len(old.tool_runs), len(new.tool_runs))


def _ending_verdict(old: Score, new: Score) -> Verdict:
    if old.outcome == "passed" or new.outcome == "harness_error":
        return "regression"
    if counted([old, new]) == [old, new] and "unknown" not in (old.outcome, new.outcome):
        was, now = ((harm(score), score.outcome in _ENDS_THE_WORKER) for score in (old, new))
        if was != now:
            return "regression" if now > was else "improvement"
    return "improvement" if new.outcome == "passed" else "change"


def _breaches(old: Score, new: Score) -> Iterator[InvariantChange]:
    was, now = ({breach.invariant for breach in score.breaches} for score in (old, new))
    for name in sorted(now - was):
        yield InvariantChange("change" if old.outcome == "unsupported" else "regression", name, True)
    for name in sorted(was - now):
        yield InvariantChange("improvement" if counted([new]) else "change", name, False)


def _counts(before: Evidence, after: Evidence, tolerance: float) -> Iterator[Finding]:
    old, new = before.score, after.score
    # A trial that now runs to its end rightly makes more calls, and one that stops early saves nothing.
    is_judged = ending(old) == ending(new) or old.llm_calls == new.llm_calls

    def count(measure: Measure, was: int, now: int, tolerance: float, source: str | None = None) -> Count:
        if not is_judged or abs(now - was) * 100 <= was * tolerance:
            return Count("change", measure, was, now, source)
        return Count("regression" if now > was else "improvement", measure, was, now, source)

    if old.llm_calls != new.llm_calls:
        yield count("calls", old.llm_calls, new.llm_calls, 0)
    elif old.attempts != new.attempts:
        yield Count("change", "attempts", old.attempts, new.attempts)
    if _prompt_tokens_differ(before, after):
        was, now = old.prompt_tokens, new.prompt_tokens
        if _is_recount(before, after):
            yield Recount("change", was, now)
        else:
            yield count("prompt tokens", was, now, tolerance, _main_source(old, new))
    if old.completion_tokens != new.completion_tokens:
        yield count("completion tokens", old.completion_tokens, new.completion_tokens, tolerance)


def _prompt_tokens_differ(old: Evidence, new: Evidence) -> bool:
    """By more than text that varies by day or machine accounts for."""
    difference = abs(new.score.prompt_tokens - old.score.prompt_tokens)
    if difference == 0 or difference > _VOLATILE_TOKENS * len(new.volatile) * new.score.llm_calls:
        return difference > 0
    return old.says_the_same_as(new) is False


def _is_recount(old: Evidence, new: Evidence) -> bool:
    if not (old.score.tokens_estimated or new.score.tokens_estimated):
        return False
    # An outline leaves out images and the provider's own tools, which the size does not.
    return old.score.request_bytes == new.score.request_bytes and bool(old.says_the_same_as(new))


def _main_source(old: Score, new: Score) -> str | None:
    if Split() in (old.tokens_by_source, new.tokens_by_source):
        return None
    moves = {
        source: abs(getattr(new.tokens_by_source, source) - getattr(old.tokens_by_source, source))
        for source in Split.__struct_fields__
    }
    return max(moves, key=moves.__getitem__) if any(moves.values()) else None


def _texts(old: Evidence, new: Evidence, leeway: Leeway, settled: int | None) -> Iterator[Finding]:
    if not old.score.attempts or new.score.outcome == "unsupported" or old.has_the_requests_of(new):
        return
    if old.requests is None or new.requests is None:
        # The size is all that there is to go by, and text may be lost while more is added.
        sizes = old.score.request_bytes, new.score.request_bytes
        is_resized = all(sizes) and sizes[0] != sizes[1] and not new.volatile
        if is_resized or _prompt_tokens_differ(old, new):
            yield TextUnknown("unjudged")
        return
    for lost in lost_text(old.requests, new.requests, settled):
        yield TextLoss("change" if lost.id in leeway.accepted else "regression", lost)
