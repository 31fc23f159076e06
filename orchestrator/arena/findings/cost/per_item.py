"""What an item costs on the wire, and where the cost comes from."""

from operator import attrgetter

from arena.findings.results import ArenaResults, mean_of, paired_means, passed, passed_of, ratio_of
from arena.findings.table import Row, Table
from arena.frameworks import BASELINE
from arena.records import Score, Split

_SOURCES = Split.__struct_fields__


def cost_tables(results: ArenaResults) -> list[Table]:
    totals, tokens, sizes = [], [], []
    for entry, scores in results.supported.items():
        own = passed(scores)
        baseline = passed(results.baseline_for(entry, entry.variant))
        row = [entry.version or "-", passed_of(scores), mean_of(own, attrgetter("llm_calls"), ".1f")]
        for measure in map(attrgetter, ("request_bytes", "prompt_tokens")):
            row += [mean_of(own, measure), ratio_of(own, baseline, measure)]
        totals.append(Row(entry, row))
        tokens.append(Row(entry, _sources(own, baseline, "tokens_by_source")))
        sizes.append(Row(entry, _sources(own, baseline, "bytes_by_source")))
    estimated = any(score.tokens_estimated for scores in results.by_entry.values() for score in scores)
    unit = "est. tokens" if estimated else "tokens"
    notes = [f"Means over passed trials. Each ratio is to {BASELINE}, on the items that both passed."]
    if estimated:
        notes.append("Tokens are prompt tokens, estimated offline by the rule of each protocol's provider.")
    if all(entry.framework != BASELINE for entry in results.by_entry):
        notes.append(f"Add the framework {BASELINE} to the run to get ratios.")
    elif not all(passed(results.baseline_for(entry, entry.variant)) for entry in results.supported):
        notes.append(f"There is no ratio where {BASELINE} passed nothing on that protocol and variant.")
    columns = ["version", "passed", "calls", "bytes", "ratio", unit, "ratio"]
    by_source = ["instructions", "added", "tools", "history", f"most over {BASELINE}"]
    legend = "added: the framework's own prompt text and request settings. history: input, turns and results."
    return [
        results.table("cost per item", columns, totals, notes),
        results.table(f"{unit} per item, by source", by_source, tokens),
        results.table("bytes per item, by source", by_source, sizes, [legend]),
    ]


def _sources(scores: list[Score], baseline: list[Score], split: str) -> list[str]:
    cells, extras = [], {}
    for source in _SOURCES:
        measure = attrgetter(f"{split}.{source}")
        cells.append(mean_of(scores, measure))
        if means := paired_means(scores, baseline, measure):
            extras["added" if source == "framework" else source] = round(means[0] - means[1])
    largest = max(extras, key=extras.__getitem__, default=None)
    return [*cells, f"{largest} {extras[largest]:+,}" if largest and extras[largest] > 0 else "-"]
