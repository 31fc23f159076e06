"""What an item costs on the wire, and where the cost comes from."""

from collections.abc import Callable
from operator import attrgetter
from statistics import fmean

from arena.findings.results import ArenaResults, passed_of
from arena.frameworks import BASELINE
from arena.records import Score, Split
from arena.report.table import Table

Measure = Callable[[Score], float]
_SOURCES = Split.__struct_fields__


def cost_tables(results: ArenaResults) -> list[Table]:
    totals, tokens, sizes = [], [], []
    for entry, scores in results.by_entry.items():
        label, passed, baseline = results.labels[entry], _passed(scores), _passed(results.baseline_for(entry))
        row = [label, entry.version or "-", passed_of(scores), _mean(passed, attrgetter("llm_calls"), ".1f")]
        for measure in map(attrgetter, ("request_bytes", "prompt_tokens")):
            row += [_mean(passed, measure), _ratio(passed, baseline, measure)]
        totals.append(row)
        tokens.append([label, *_sources(passed, baseline, "tokens_by_source")])
        sizes.append([label, *_sources(passed, baseline, "bytes_by_source")])
    name = results.arena.name
    estimated = any(score.tokens_estimated for scores in results.by_entry.values() for score in scores)
    unit = "est. tokens" if estimated else "tokens"
    notes = [f"Means over passed trials. Each ratio is to {BASELINE}, on the items that both passed."]
    if estimated:
        notes.append("Tokens are prompt tokens, estimated offline as OpenAI bills them (o200k_base).")
    if all(entry.framework != BASELINE for entry in results.by_entry):
        notes.append(f"Add the framework {BASELINE} to the run to get ratios.")
    columns = ["framework", "version", "passed", "calls", "bytes", "ratio", unit, "ratio"]
    by_source = ["framework", "instructions", "added", "tools", "history", f"most over {BASELINE}"]
    legend = "added: the framework's own prompt text and request settings. history: input, turns and results."
    return [
        Table(f"{name}: cost per item", columns, totals, notes),
        Table(f"{name}: {unit} per item, by source", by_source, tokens),
        Table(f"{name}: bytes per item, by source", by_source, sizes, [legend]),
    ]


def _passed(scores: list[Score]) -> list[Score]:
    return [score for score in scores if score.outcome == "passed"]


def _mean(scores: list[Score], measure: Measure, form: str = ",.0f") -> str:
    return format(fmean(map(measure, scores)), form) if scores else "-"


def _paired_means(scores: list[Score], baseline: list[Score], measure: Measure) -> tuple[float, float] | None:
    shared = {score.item for score in scores} & {score.item for score in baseline}
    if not shared:
        return None
    own, base = (
        fmean(measure(score) for score in side if score.item in shared) for side in (scores, baseline)
    )
    return own, base


def _ratio(scores: list[Score], baseline: list[Score], measure: Measure) -> str:
    means = _paired_means(scores, baseline, measure)
    return f"{means[0] / means[1]:.2f}" if means and means[1] else "-"


def _sources(scores: list[Score], baseline: list[Score], split: str) -> list[str]:
    cells, extras = [], {}
    for source in _SOURCES:
        measure = attrgetter(f"{split}.{source}")
        cells.append(_mean(scores, measure))
        if means := _paired_means(scores, baseline, measure):
            extras["added" if source == "framework" else source] = round(means[0] - means[1])
    largest = max(extras, key=extras.__getitem__, default=None)
    return [*cells, f"{largest} {extras[largest]:+,}" if largest and extras[largest] > 0 else "-"]
