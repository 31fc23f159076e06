"""What a framework does when the provider fails: how often it tries, how far apart, and which layer does."""

from dataclasses import dataclass
from typing import Literal

from arena.findings.results import ArenaResults, one_each
from arena.records import Entry, Outcome, Score
from arena.report.table import Table
from arena_gateway.capture import Exchange

Layer = Literal["client", "framework"]


@dataclass(frozen=True)
class Attempt:
    status: int | None  # None: the provider never replied
    started: float  # seconds since the first attempt, without the sleeps that were skipped
    duration: float
    wait: float | None  # seconds since the attempt before it ended. None: this is no retry
    retried_by: Layer | None


@dataclass(frozen=True)
class RetryTimeline:
    entry: Entry
    item: str
    outcome: Outcome
    answered: bool  # the last attempt got the model's answer
    attempts: list[Attempt]
    skipped_sleeps: list[float]  # seconds that the framework asked to sleep, and did not

    @property
    def layers(self) -> set[Layer]:
        return {attempt.retried_by for attempt in self.attempts if attempt.retried_by}


def retry_timelines(results: ArenaResults) -> list[RetryTimeline]:
    return [_timeline(results, score) for scores in results.by_entry.values() for score in one_each(scores)]


def _timeline(results: ArenaResults, score: Score) -> RetryTimeline:
    exchanges = results.store.evidence(score)[0].exchanges
    attempts = []
    for before, exchange in zip([None, *exchanges], exchanges, strict=False):
        wait, layer = None, None
        if before and not before.answered:
            wait, layer = max(0.0, exchange.started - before.started - before.duration), _layer(exchange)
        started = exchange.started - exchanges[0].started
        attempts.append(Attempt(exchange.status, started, exchange.duration, wait, layer))
    answered = bool(exchanges) and exchanges[-1].answered
    return RetryTimeline(score.entry, score.item, score.outcome, answered, attempts, score.skipped_sleeps)


def _layer(retry: Exchange) -> Layer:
    """OpenAI's and Anthropic's clients number their own retries. One from above them starts again at 0."""
    return "framework" if retry.request_headers.get("x-stainless-retry-count", "0") == "0" else "client"


def transport_tables(results: ArenaResults) -> list[Table]:
    timelines = {(each.entry, each.item): each for each in retry_timelines(results)}
    items = [item.id for item in results.items]
    retried = [item for item in items if any(each.layers for each in timelines.values() if each.item == item)]
    counts, waits = [], []
    for entry in results.supported:
        label, own = results.labels[entry], {item: timelines.get((entry, item)) for item in items}
        counts.append([label, *map(_attempts, own.values())])
        if layers := sorted({layer for each in own.values() if each for layer in each.layers}):
            waits.append([label, ", ".join(layers), *(_waits(own[item]) for item in retried)])
    name = results.arena.name
    on_counts = [
        "Requests sent, and how it ended: ok, with the model's answer, or with an error for the caller."
    ]
    on_waits = [
        "Seconds from the end of one attempt to the start of the next. Most clients add jitter.",
        "client: OpenAI's or Anthropic's library, by x-stainless-retry-count. framework: a layer above it.",
    ]
    if any(each.skipped_sleeps for each in timelines.values()):
        on_waits.append("In brackets: a sleep that was asked for and not slept. --real-time sleeps it.")
    headings = [item.removeprefix("net-") for item in retried]  # whole ids would not fit a terminal
    return [
        Table(f"{name}: attempts", ["framework", *items], counts, on_counts),
        Table(f"{name}: waits", ["framework", "retried by", *headings], waits, on_waits, varies=True),
    ]


def _attempts(timeline: RetryTimeline | None) -> str:
    if timeline is None:
        return "-"
    ending: str = timeline.outcome
    if ending in ("passed", "raised"):
        ending = "ok" if timeline.answered and ending == "passed" else "error"
    return f"{len(timeline.attempts)} {ending}"


def _waits(timeline: RetryTimeline | None) -> str:
    if timeline is None:
        return "-"
    slept = [f"{attempt.wait:.1f}" for attempt in timeline.attempts if attempt.wait is not None]
    return " ".join([*slept, *(f"({sleep:.0f})" for sleep in timeline.skipped_sleeps)]) or "-"
