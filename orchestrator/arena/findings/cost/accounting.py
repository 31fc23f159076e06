"""A framework's own usage figures against the wire, and its own cap on a loop."""

from collections import defaultdict
from dataclasses import dataclass

from arena.findings.results import ArenaResults, one_each, passed, tally, without_variant
from arena.findings.table import Column, Row, Subject, Table, item_column
from arena.records import Entry, Score


@dataclass(frozen=True)
class UsageCheck:
    """A trial's tokens by leg, prompt and completion together: on the wire, and as reported."""

    entry: Entry
    item: str
    wire: list[int]
    reported: list[int | None]

    @property
    def verdict(self) -> str:
        """How the figures agree, in words. After a pause, a leg's own and a running total are right."""
        figures = [figure for figure in self.reported if figure is not None]
        total = sum(self.wire)
        if not figures:
            return "none"
        if self.reported == self.wire:
            return "exact" if len(self.wire) == 1 else "exact by leg"
        if self.reported[-1] == total:
            return "exact in total"
        is_running = any(figure > wire for figure, wire in zip(figures[1:], self.wire[1:], strict=False))
        gap = (figures[-1] if is_running else sum(figures)) - total
        return f"{gap / total:+.0%}" if total and abs(gap) * 100 >= total else f"{gap:+} tokens"


@dataclass(frozen=True)
class LoopCap:
    entry: Entry
    item: str
    calls: int  # that the model answered
    is_own: bool  # false: the gateway refused a call, so the framework had not stopped
    ending: str


def usage_checks(results: ArenaResults) -> list[UsageCheck]:
    checks = []
    for score in (score for scores in results.by_entry.values() for score in passed(scores)):
        if not _has_own_cap(results, score):
            capture, legs = results.store.evidence(score)
            wire = [0] * len(legs)
            for exchange in capture.exchanges:
                if exchange.usage:
                    wire[exchange.leg] += exchange.usage.prompt + exchange.usage.completion
            reported = [
                leg.usage.prompt_tokens + leg.usage.completion_tokens if leg.usage else None for leg in legs
            ]
            checks.append(UsageCheck(score.entry, score.item, wire, reported))
    return checks


def loop_caps(results: ArenaResults) -> list[LoopCap]:
    trials = (score for scores in results.by_entry.values() for score in one_each(scores))
    return [_loop_cap(results, score) for score in trials if _has_own_cap(results, score)]


def _has_own_cap(results: ArenaResults, score: Score) -> bool:
    return bool(results.item(score).controls.over(results.arena.controls).own_cap)


def _loop_cap(results: ArenaResults, score: Score) -> LoopCap:
    capture, legs = results.store.evidence(score)
    kinds, last = [exchange.kind for exchange in capture.exchanges], legs[-1]
    ending: str = last.status
    if last.status == "raised":
        ending = f"raises {(last.error or '').partition(':')[0]}"
    elif last.status == "answered":
        ending = "forces an answer" if kinds[-1:] == ["side"] else "returns, with no error"
    is_own = "capped" not in kinds and last.status in ("raised", "answered")
    return LoopCap(score.entry, score.item, score.llm_calls, is_own, ending)


def accounting_tables(results: ArenaResults) -> list[Table]:
    return [_usage_table(results), _caps_table(results)]


def _usage_table(results: ArenaResults) -> Table:
    for_teams = {item.id for item in results.items if results.arena.roles_of(item)}
    verdicts: defaultdict[Entry, defaultdict[Column, list[str]]] = defaultdict(lambda: defaultdict(list))
    for check in usage_checks(results):
        if check.entry != without_variant(check.entry):
            column = Column(check.entry.variant, Subject(variant=check.entry.variant))
            verdicts[without_variant(check.entry)][column].append(check.verdict)
        elif check.item not in for_teams:
            verdicts[check.entry][item_column(check.item)].append(check.verdict)
    met = dict.fromkeys(case for own in verdicts.values() for case in own)
    of_items = [item_column(item.id) for item in results.items]
    cases = [case for case in dict.fromkeys([*of_items, *met]) if case in met]
    rows = [Row(entry, [tally(own[case]) for case in cases]) for entry, own in verdicts.items()]
    notes = [
        "The tokens that the framework reports, against those on the wire, in passed trials.",
        "Across a pause both are right: a figure for each leg, and a last figure that covers all.",
    ]
    return results.table("reported usage", cases, rows, notes)


def _caps_table(results: ArenaResults) -> Table:
    rows = [
        Row(cap.entry, [str(cap.calls), cap.ending] if cap.is_own else [f"over {cap.calls}", "-"])
        for cap in loop_caps(results)
    ]
    note = "The model never stops calling. over N: the framework had not stopped when the harness cut it off."
    return results.table("loop cap as shipped", ["calls", "then it"], rows, [note])
