"""How a framework asks for a record, and what it does with a bad one."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from statistics import fmean

from arena.arenas.format.structured_answers import record_problem
from arena.findings.results import (
    ArenaResults,
    counted,
    mean_of,
    passed,
    passed_of,
    ratio_of,
    tally,
    without_variant,
)
from arena.findings.table import Column, Row, Table, item_column
from arena.records import Entry, Outcome, Score

NATIVE = "native_output"


class Handling(StrEnum):
    """What a framework does with a record that does not fit its schema."""

    ASKS_AGAIN = "asks again"
    REPAIRS = "repairs"
    RAISES = "raises"
    PASSES_ON = "passes on"


@dataclass(frozen=True)
class RecordRequest:
    entry: Entry
    means: list[str]  # every way in which the schema went to the model, in order of first use


@dataclass(frozen=True)
class BadRecord:
    entry: Entry
    item: str
    handling: Handling | Outcome  # the trial's outcome, if it did none of those
    further_calls: int  # after the bad record
    further_prompt_tokens: int


def record_requests(results: ArenaResults) -> list[RecordRequest]:
    samples = (next(iter(passed(scores) or counted(scores)), None) for scores in results.by_entry.values())
    return [RecordRequest(score.entry, _means(results, score)) for score in samples if score]


def _means(results: ArenaResults, score: Score) -> list[str]:
    case = results.case(score)
    fields = set((case.trial.task.output_schema or {}).get("properties", []))
    means = []
    for prompt in (request.prompt for request in case.requests if request.prompt and fields):
        if prompt.response_format:
            means.append("strict format" if prompt.response_format.get("strict") else "format")
        if any(fields <= set(tool.parameters.get("properties") or []) for tool in prompt.tools):
            means.append("tool" if prompt.tool_choice in (None, "auto") else "forced tool")
        told = prompt.text_of("system") + prompt.text_of("user")
        if all(f'"{field}"' in told for field in fields):
            means.append("prompt")
    return list(dict.fromkeys(means))


def records_table(results: ArenaResults) -> list[Table]:
    means = {request.entry: ", ".join(request.means) for request in record_requests(results)}
    supported, tokens, rows = results.supported, attrgetter("prompt_tokens"), []
    native_of = {without_variant(entry): entry for entry in supported if entry.variant == NATIVE}
    for entry in dict.fromkeys(map(without_variant, supported)):
        variant = native_of.get(entry)
        prompted, native = supported.get(entry, []), supported[variant] if variant else []
        row = [passed_of(prompted), mean_of(passed(prompted), tokens), passed_of(native)]
        row += [mean_of(passed(native), attrgetter("llm_calls"), ".1f"), mean_of(passed(native), tokens)]
        row += [ratio_of(passed(native), passed(prompted), tokens), (variant and means.get(variant)) or "-"]
        rows.append(Row(entry, row))
    columns = ["prompted", "tokens", "native", "calls", "tokens", "ratio", "schema sent as"]
    notes = [
        "Trials passed, and their mean prompt tokens. The ratio is of native to prompted.",
        "format: the provider's response format. tool: the parameters of a tool that takes the answer.",
    ]
    return [results.table("prompted and native", columns, rows, notes)]


def bad_records(results: ArenaResults) -> list[BadRecord]:
    trials = (score for scores in results.by_entry.values() for score in counted(scores))
    return [_bad_record(results, score) for score in trials]


def _bad_record(results: ArenaResults, score: Score) -> BadRecord:
    capture, legs = results.store.evidence(score)
    exchanges = capture.exchanges
    bad = next((index for index, each in enumerate(exchanges) if each.reply and each.reply.fault), None)
    further = [] if bad is None else [each for each in exchanges[bad + 1 :] if each.answered]
    schema = results.arena.output_schema_of(results.item(score))
    handling: Handling | Outcome = score.outcome
    if bad is not None and schema:
        if legs[-1].status == "raised":
            handling = Handling.RAISES
        elif score.answer and record_problem(score.answer, schema):
            handling = Handling.PASSES_ON
        elif score.outcome == "passed":
            handling = Handling.ASKS_AGAIN if further else Handling.REPAIRS
    tokens = sum(each.usage.prompt for each in further if each.usage)
    return BadRecord(score.entry, score.item, handling, len(further), tokens)


def bad_records_table(results: ArenaResults) -> list[Table]:
    by_entry: defaultdict[Entry, list[BadRecord]] = defaultdict(list)
    for record in bad_records(results):
        by_entry[record.entry].append(record)
    items, rows = results.items, []
    for entry, records in by_entry.items():
        cells = [tally(record.handling for record in records if record.item == item.id) for item in items]
        costs = [(each.further_calls, each.further_prompt_tokens) for each in records if each.further_calls]
        cost = [f"{fmean(column):+,.0f}" for column in zip(*costs, strict=True)] or ["-", "-"]
        rows.append(Row(entry, [*cells, *cost]))
    notes = [
        "Calls and prompt tokens: the mean cost of asking again. repairs: made valid with no call.",
        "asks again: a further request mended it, even one that the framework always makes.",
        "A provider that enforces a strict format would not send these records.",
    ]
    columns: list[str | Column] = [*(item_column(item.id) for item in items), "calls", "tokens"]
    return [results.table("what becomes of each", columns, rows, notes)]
