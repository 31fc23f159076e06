"""The share of each entry's prompt that a provider's cache would serve, and what breaks the prefix."""

from arena.findings.results import ArenaResults, counted
from arena.findings.table import Row, Table
from arena.scoring import prefixes
from arena.transcript.requests import read_requests


def cache_table(results: ArenaResults) -> list[Table]:
    rules, rows = results.arena.cache, []
    for entry, scores in results.by_entry.items():
        total, cached, changes = 0, 0, dict[str, None]()
        for score in counted(scores):
            requests = list(read_requests(results.store.evidence(score)[0].exchanges))
            total += score.prompt_tokens
            cached += prefixes.cached_tokens(requests, rules)
            for number, part in list(prefixes.breaks(requests))[:1]:
                changes[f"{score.item}: request {number} changes {part}"] = None
        if total:
            billed = cached * rules.read_price + (total - cached) * rules.write_price
            cells = [f"{total:,}", f"{cached / total:.0%}", f"{billed:,.0f}", "; ".join(changes) or "-"]
            rows.append(Row(entry, cells))
    columns = ["est. tokens", "cached", "billed as", "what breaks the prefix"]
    note = (
        f"Simulated, each trial cold: prefixes from {rules.minimum:,} tokens, in steps of {rules.step}, "
        f"read at {rules.read_price:g} and written at {rules.write_price:g} times the price of input."
    )
    return [results.table("what a cache would serve", columns, rows, [note])]
