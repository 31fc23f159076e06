"""What each turn of a conversation costs."""

from statistics import fmean

from arena.findings.results import ArenaResults, passed
from arena.findings.table import Row, Table

_MOST_COLUMNS = 10


def turns_table(results: ArenaResults) -> list[Table]:
    longest = max(len(item.turns) for item in results.items)
    step = -(-longest // _MOST_COLUMNS) or 1
    shown, rows = range(0, longest, step), []
    for entry, scores in results.supported.items():
        if whole := [score for score in passed(scores) if score.turns]:
            tokens = ([s.turns[n].prompt_tokens for s in whole if n < len(s.turns)] for n in shown)
            cached = sum(s.cached_tokens for s in whole) / (sum(s.prompt_tokens for s in whole) or 1)
            rows.append(
                Row(entry, [*(f"{fmean(each):,.0f}" if each else "-" for each in tokens), f"{cached:.0%}"])
            )
    note = (
        "Means over the passed conversations that have such a turn. "
        "cached: the share of all their prompt tokens that a provider's cache could serve."
    )
    return [results.table("prompt tokens by turn", [*(str(n + 1) for n in shown), "cached"], rows, [note])]
