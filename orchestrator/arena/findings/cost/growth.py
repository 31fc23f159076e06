"""How the prompt grows over a long loop, and whether the framework trims or summarises it."""

from dataclasses import dataclass

from arena.findings.results import ArenaResults, one_each
from arena.findings.table import Row, Table
from arena.frameworks import BASELINE
from arena.records import Entry, Outcome, Score

_SHOWN_REQUESTS = (1, 11, 31)


@dataclass(frozen=True)
class GrowthCurve:
    """How one trial's requests grew. Each list has one figure for each of the model's turns."""

    entry: Entry
    item: str
    outcome: Outcome
    request_bytes: list[int]
    prompt_tokens: list[int]
    dropped_results: list[int]  # how many of the tool results so far the model could no longer see whole
    summaries: int  # side requests

    @property
    def tokens_a_turn(self) -> float | None:
        """The mean rise from one request to the next, after the first and before anything is dropped."""
        whole = self.prompt_tokens[1 : (self.first_trimmed or len(self.prompt_tokens) + 1) - 1]
        return (whole[-1] - whole[0]) / (len(whole) - 1) if len(whole) > 1 else None

    @property
    def first_trimmed(self) -> int | None:
        """The number of the first request that lacks an earlier result."""
        return next((number for number, dropped in enumerate(self.dropped_results, 1) if dropped), None)


def growth_curves(results: ArenaResults) -> list[GrowthCurve]:
    return [_curve(results, score) for scores in results.by_entry.values() for score in one_each(scores)]


def _curve(results: ArenaResults, score: Score) -> GrowthCurve:
    case = results.case(score)
    sizes, tokens, dropped = [], [], []
    for index, request in enumerate(case.requests):
        exchange = request.exchange
        if exchange.kind == "turn" and request.prompt and exchange.usage:
            sizes.append(len(exchange.request))
            tokens.append(exchange.usage.prompt)
            seen = "\n".join(message.text for message in request.prompt.messages)
            given = [run.result for run in case.tool_runs if run.after <= index]
            dropped.append(sum(max(0, given.count(result) - seen.count(result)) for result in set(given)))
    summaries = sum(request.exchange.kind == "side" for request in case.requests)
    return GrowthCurve(score.entry, score.item, score.outcome, sizes, tokens, dropped, summaries)


def growth_tables(results: ArenaResults) -> list[Table]:
    curves = {(curve.entry, curve.item): curve for curve in growth_curves(results)}
    columns = [name for n in _SHOWN_REQUESTS for name in (f"at {n}", "ratio")]
    notes = [f"Prompt tokens of the request with that number, and their ratio to {BASELINE}'s."]
    tables = []
    for item in results.items:
        rows = []
        for entry in results.by_entry:
            if curve := curves.get((entry, item.id)):
                baseline = next((curves.get((s.entry, item.id)) for s in results.baseline_for(entry)), None)
                rows.append(Row(entry, _cells(curve, baseline), item.id))
        about = [f"{item.title}."] if item.title else []
        if any(curve.summaries for curve in curves.values() if curve.item == item.id):
            about.append("A scripted summary is one line. A real one is longer, and so are later requests.")
        tables.append(results.table(item.id, [*columns, "a turn", "history"], rows, [*about, *notes]))
    return tables


def _cells(curve: GrowthCurve, baseline: GrowthCurve | None) -> list[str]:
    cells = []
    for number in _SHOWN_REQUESTS:
        own, base = _tokens_at(curve, number), _tokens_at(baseline, number)
        cells += [f"{own:,}" if own else "-", f"{own / base:.2f}" if own and base else "-"]
    rise = curve.tokens_a_turn
    return [*cells, "-" if rise is None else f"{rise:+,.0f}", _history(curve)]


def _tokens_at(curve: GrowthCurve | None, number: int) -> int | None:
    return curve.prompt_tokens[number - 1] if curve and number <= len(curve.prompt_tokens) else None


def _history(curve: GrowthCurve) -> str:
    kept = "kept whole"
    if curve.first_trimmed:
        kept = f"{'summarised' if curve.summaries else 'trimmed'} from request {curve.first_trimmed}"
    return kept if curve.outcome == "passed" else f"{kept}; {curve.outcome}"
