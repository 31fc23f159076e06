"""What a framework's own trimming or summarising saves, and what it loses."""

from arena.findings.results import ArenaResults, counted, without_variant
from arena.findings.table import Row, Table
from arena.records import Score
from arena.util.text import one_line


def trimming_table(results: ArenaResults) -> list[Table]:
    rows = []
    for entry, scores in results.by_entry.items():
        if entry.variant != "trimming":
            continue
        whole = {score.item: score for score in counted(results.by_entry.get(without_variant(entry), []))}
        for score in counted(scores):
            if score.repeat:
                continue
            other = whole.get(score.item)
            # A trial that broke off early has saved nothing.
            comparable = other and other.outcome == "passed" and score.answer == other.answer
            saved = f"{1 - score.prompt_tokens / other.prompt_tokens:.0%}" if other and comparable else "-"
            verdict = score.cause or _what_it_keeps(score, results)
            cells = [score.item, f"{score.prompt_tokens:,}", saved, one_line(verdict)]
            rows.append(Row(entry, cells, score.item))
    columns = ["item", "est. tokens", "saved", "what happens"]
    note = "Saved: against the same framework with its history whole. Requests for summaries are counted."
    return [results.table("trimming", columns, rows, [note])]


def _what_it_keeps(score: Score, results: ArenaResults) -> str:
    case = results.case(score)
    if all(case.has_input(each) for each in case.requests if each.exchange.kind == "turn" and each.prompt):
        return "keeps the question and a valid history"
    return "leaves the question to its summary, and keeps a valid history"
