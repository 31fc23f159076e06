"""What each way of dividing work among roles costs, over one agent of the same framework."""

from operator import attrgetter

from arena.findings.results import ArenaResults, mean_of, passed, passed_of, ratio_of, without_variant
from arena.findings.table import Row, Table

_MEASURES = (("llm_calls", ".1f"), ("prompt_tokens", ",.0f"))


def teams_table(results: ArenaResults) -> list[Table]:
    rows = []
    for entry, scores in results.supported.items():
        own = passed(scores)
        alone = (
            []
            if entry == without_variant(entry)
            else passed(results.by_entry.get(without_variant(entry), []))
        )
        row = [passed_of(scores)]
        for name, form in _MEASURES:
            row += [mean_of(own, attrgetter(name), form), ratio_of(own, alone, attrgetter(name))]
        rows.append(Row(entry, [*row, mean_of(own, attrgetter("completion_tokens"))]))
    columns = ["passed", "calls", "calls ratio", "prompt", "prompt ratio", "completion"]
    note = "Mean calls and tokens of passed trials. Each ratio is to the same framework's one agent."
    return [results.table("cost of each mechanism", columns, rows, [note])]
