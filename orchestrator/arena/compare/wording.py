"""Puts findings into words."""

from arena.compare.rules.findings import (
    Count,
    Ending,
    Finding,
    InvariantChange,
    Missing,
    Recount,
    TextLoss,
    TextUnknown,
    TooFew,
    Trend,
    Unpaired,
)
from arena.compare.text.lost_text import LostText
from arena.findings.statistics import FEWEST_SAMPLES
from arena.report.losses import ending
from arena.util.text import one_line

_MOST_LOSSES = 3
_LONGEST_QUOTE = 80
_SOURCES = {
    "system": "the instructions",
    "definition": "a tool or a schema",
    "user": "a user's message",
    "assistant": "the model's own turn",
    "tool": "a tool's result",
}


def in_words(findings: list[Finding]) -> str:
    losses = sorted((f for f in findings if isinstance(f, TextLoss)), key=lambda f: f.verdict != "regression")
    others = [finding for finding in findings if not isinstance(finding, TextLoss)]
    more = [f"{len(losses) - _MOST_LOSSES:,} more texts are lost"] if len(losses) > _MOST_LOSSES else []
    return "; ".join([*map(_phrase, [*others, *losses[:_MOST_LOSSES]]), *more])


def source_of(lost: LostText) -> str:
    return _SOURCES[lost.source]


def _phrase(finding: Finding) -> str:
    match finding:
        case Missing():
            return "the trial is missing"
        case Unpaired(score=score, is_new=is_new):
            where = "it is new" if is_new else "it is only in the earlier run"
            return f"{where} ({score.outcome}, {score.prompt_tokens:,} prompt tokens)"
        case Ending():
            return _ending(finding)
        case InvariantChange(invariant=name, is_broken=is_broken):
            return f"now {'breaks' if is_broken else 'keeps'} the invariant {name}"
        case Count():
            return _count(finding)
        case Recount(was=was, now=now):
            return f"the same requests are estimated at {now:,} tokens, and were at {was:,}"
        case TextLoss(verdict=verdict, lost=lost):
            accepted = "" if verdict == "regression" else ", as accepted"
            return f'no longer sends "{one_line(lost.text, _LONGEST_QUOTE)}"{accepted}'
        case TextUnknown():
            return "text may have been lost, and a side keeps no requests for this trial"
        case TooFew(trials=trials):
            return (
                f"the model's replies differ: too few trials to judge ({trials}, of {FEWEST_SAMPLES} needed)"
            )
        case Trend():
            return _trend(finding)
    raise TypeError(finding)


def _ending(finding: Ending) -> str:
    old, new = finding.old, finding.new
    was, now = (ending(old), ending(new)) if ending(old) != ending(new) else (old.outcome, new.outcome)
    cause = f" ({one_line(new.cause)})" if new.cause else ""
    untested = ", with no earlier result to hold it against" if finding.verdict == "unjudged" else ""
    return f"outcome {was} → {now}{cause}{untested}"


def _count(count: Count) -> str:
    figures = f"{count.measure} {count.was:,} → {count.now:,}"
    details = []
    if count.measure in ("prompt tokens", "completion tokens") and count.was:
        details.append(f"{(count.now - count.was) / count.was:+.1%}")
    if count.source:
        details.append(
            f"mostly in {'text that the framework adds' if count.source == 'framework' else count.source}"
        )
    return f"{figures} ({', '.join(details)})" if details else figures


def _trend(trend: Trend) -> str:
    notes = [] if trend.margin is None else [f"{trend.change:+,.1f} ± {trend.margin:,.1f}"]
    if trend.margin is None or trend.verdict == "unjudged":
        notes.append("too few trials to judge")
    return f"{trend.measure} {trend.was:,.1f} → {trend.was + trend.change:,.1f} ({', '.join(notes)})"
