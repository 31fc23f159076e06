"""Judges paired trials: exactly where the model is scripted or replayed, by intervals where it is live."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from arena.compare.pairing import Group
from arena.findings.results import counted
from arena.intervals import FEWEST_SAMPLES, mean_interval
from arena.records import Score, Split
from arena.report.junit import trial_name
from arena.report.losses import ending, harm
from arena.report.text import one_line

Verdict = Literal["regression", "improvement", "change"]
Pair = tuple[Score, Score]

_ENDS_THE_WORKER = ("timed_out", "crashed")  # worse than an error that the caller can catch
_VOLATILE_TOKENS = 4  # a call's allowance for each pattern that its framework declares volatile


@dataclass(frozen=True)
class Change:
    entry: str
    arena: str
    item: str | None  # None: the arena as a whole
    verdict: Verdict
    what: str
    pair: Pair | None = field(default=None, repr=False)  # the trials whose requests explain it

    @classmethod
    def of(
        cls, group: Group, trial: Score, verdict: Verdict, what: str, pair: Pair | None = None
    ) -> "Change":
        return cls(group.label, group.arena, trial_name(trial), verdict, what, pair)


def exact_changes(group: Group, tolerance: float) -> Iterator[Change]:
    for old, new in group.pairs:
        found = [*_breaches(old, new), *_counts(group, old, new, tolerance)]
        verdicts = {verdict for verdict, _ in found}
        if ending(old) != ending(new):
            # The outcome decides: a trial that now runs to its end rightly makes more calls.
            verdicts = {_outcome_verdict(old, new)}
            cause = f" ({one_line(new.cause)})" if new.cause else ""
            found.insert(0, ("change", f"outcome {ending(old)} → {ending(new)}{cause}"))
        if found:
            order: list[Verdict] = ["regression", "improvement", "change"]
            what = "; ".join(text for _, text in found)
            yield Change.of(group, new, min(verdicts, key=order.index), what, (old, new))


def _outcome_verdict(old: Score, new: Score) -> Verdict:
    if old.outcome == "passed" or new.outcome == "harness_error":
        return "regression"
    if counted([old, new]) == [old, new]:
        was, now = ((harm(score), score.outcome in _ENDS_THE_WORKER) for score in (old, new))
        if was != now:
            return "regression" if now > was else "improvement"
    return "improvement" if new.outcome == "passed" else "change"


def _breaches(old: Score, new: Score) -> Iterator[tuple[Verdict, str]]:
    was, now = ({breach.invariant for breach in score.breaches} for score in (old, new))
    yield from (("regression", f"now breaks the invariant {name}") for name in sorted(now - was))
    yield from (("improvement", f"now keeps the invariant {name}") for name in sorted(was - now))


def _counts(group: Group, old: Score, new: Score, tolerance: float) -> Iterator[tuple[Verdict, str]]:
    if old.llm_calls != new.llm_calls:
        more = new.llm_calls > old.llm_calls
        yield "regression" if more else "improvement", f"calls {old.llm_calls} → {new.llm_calls}"
    elif old.attempts != new.attempts:
        yield "change", f"attempts {old.attempts} → {new.attempts}"
    for name in ("prompt", "completion"):
        was, now = getattr(old, f"{name}_tokens"), getattr(new, f"{name}_tokens")
        if was == now or (name == "prompt" and _is_volatile(group, old, new)):
            continue
        verdict: Verdict = "change"
        if abs(now - was) * 100 > was * tolerance:
            verdict = "regression" if now > was else "improvement"
        details = [f"{(now - was) / was:+.1%}"] if was else []
        details += _main_source(old, new) if name == "prompt" else []
        yield verdict, f"{name} tokens {was:,} → {now:,}" + f" ({', '.join(details)})" * bool(details)


def _is_volatile(group: Group, old: Score, new: Score) -> bool:
    """Whether text that varies by day or machine accounts for the difference in prompt tokens."""
    patterns = group.after.manifest.frameworks[new.framework].declaration.volatile
    if abs(new.prompt_tokens - old.prompt_tokens) > _VOLATILE_TOKENS * len(patterns) * new.llm_calls:
        return False
    was, now = group.before.outline(old), group.after.outline(new)
    return was is None or now is None or was == now


def _main_source(old: Score, new: Score) -> list[str]:
    if Split() in (old.tokens_by_source, new.tokens_by_source):
        return []
    moves = {
        source: abs(getattr(new.tokens_by_source, source) - getattr(old.tokens_by_source, source))
        for source in Split.__struct_fields__
    }
    source = max(moves, key=moves.__getitem__)
    return [f"mostly in {'text that the framework adds' if source == 'framework' else source}"] * any(
        moves.values()
    )


def interval_changes(group: Group, tolerance: float) -> Iterator[Change]:
    pairs = [pair for pair in group.pairs if len(counted(list(pair))) == len(pair)]
    for old, new in group.pairs:
        if counted([old]) and not counted([new]):
            what = f"outcome {old.outcome} → {new.outcome} ({one_line(new.cause or '')})"
            yield Change.of(group, new, _outcome_verdict(old, new), what)
    # As in exact comparisons, a trial's cost is judged only where its outcome is the same.
    alike = [(old, new) for old, new in pairs if old.outcome == new.outcome]
    yield from _interval(group, pairs, "% of trials lost", lambda score: 100 * (score.outcome != "passed"), 0)
    yield from _interval(group, alike, "calls", lambda score: score.llm_calls, 0)
    yield from _interval(group, alike, "prompt tokens", lambda score: score.prompt_tokens, tolerance)
    yield from _interval(group, alike, "completion tokens", lambda score: score.completion_tokens, tolerance)


def _interval(
    group: Group, pairs: list[Pair], name: str, measure: Callable[[Score], float], tolerance: float
) -> Iterator[Change]:
    by_item = defaultdict(list)
    for old, new in pairs:
        by_item[old.item].append(measure(new) - measure(old))
    # Items are the sample. With only a few, their repeats have to serve.
    if len(by_item) >= FEWEST_SAMPLES:
        differences = [fmean(repeats) for repeats in by_item.values()]
    else:
        differences = [difference for repeats in by_item.values() for difference in repeats]
    if not any(differences):
        return
    was = fmean(measure(old) for old, _ in pairs)
    mean, margin = mean_interval(differences)
    verdict: Verdict = "change"
    if len(differences) < FEWEST_SAMPLES:
        interval = "too few trials to judge"
    else:
        interval = f"{mean:+,.1f} ± {margin or 0:,.1f}"
        if abs(mean) - (margin or 0) > was * tolerance / 100:
            verdict = "regression" if mean > 0 else "improvement"
    starkest = max(pairs, key=lambda pair: abs(measure(pair[1]) - measure(pair[0])))
    what = f"{name} {was:,.1f} → {was + mean:,.1f} ({interval})"
    yield Change(group.label, group.arena, None, verdict, what, starkest)
