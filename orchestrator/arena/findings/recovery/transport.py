"""What a framework does when the provider fails: how often it tries, how far apart, and which layer does."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from arena.findings.results import ArenaResults, one_each
from arena.findings.table import Row, Table, item_column
from arena.records import Entry, Outcome, Score
from arena_gateway.capture import Exchange

Layer = Literal["client", "framework"]

_CLOCK_ERROR = 0.25  # seconds by which the gateway may be late in seeing an attempt end


@dataclass(frozen=True)
class Attempt:
    status: int | None  # None: the provider never replied
    started: float  # seconds since the first attempt, without the sleeps that were skipped
    duration: float
    wait: float | None  # seconds since the attempt before it ended. None: this is no retry
    retried_by: Layer | None
    by_clock: bool = False  # the wait is not a sleep that was asked for, so it includes any lateness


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
    capture, legs = results.store.evidence(score)
    exchanges = capture.exchanges
    attempts = attempts_of(exchanges, [sleep for leg in legs for sleep in leg.sleeps])
    answered = bool(exchanges) and exchanges[-1].answered
    return RetryTimeline(score.entry, score.item, score.outcome, answered, attempts, score.skipped_sleeps)


def attempts_of(exchanges: list[Exchange], sleeps: list[float]) -> list[Attempt]:
    """Times the attempts. If the worker slept once for each retry, a wait is that sleep and no more."""
    retries = [(before, retry) for before, retry in pairwise(exchanges) if not before.answered]
    by_clock = len(sleeps) != len(retries) or any(
        sleep > retry.started - before.started + _CLOCK_ERROR
        for sleep, (before, retry) in zip(sleeps, retries, strict=True)
    )
    asked = iter(sleeps)
    attempts = [Attempt(first.status, 0.0, first.duration, None, None) for first in exchanges[:1]]
    for before, exchange in pairwise(exchanges):
        ended, gap = (
            attempts[-1].started + before.duration,
            exchange.started - before.started - before.duration,
        )
        if before.answered:
            attempts.append(Attempt(exchange.status, ended + gap, exchange.duration, None, None))
        else:
            wait = max(0.0, gap) if by_clock else next(asked)
            attempts.append(
                Attempt(exchange.status, ended + wait, exchange.duration, wait, _layer(exchange), by_clock)
            )
    return attempts


def _layer(retry: Exchange) -> Layer:
    """Who retried. OpenAI's and Anthropic's clients number their retries; one from above them is 0."""
    return "framework" if retry.request_headers.get("x-stainless-retry-count", "0") == "0" else "client"


def transport_tables(results: ArenaResults) -> list[Table]:
    timelines = {(each.entry, each.item): each for each in retry_timelines(results)}
    items = [item.id for item in results.items]
    retried = [item for item in items if any(each.layers for each in timelines.values() if each.item == item)]
    counts, waits = [], []
    for entry in results.supported:
        own = {item: timelines.get((entry, item)) for item in items}
        counts.append(Row(entry, list(map(_attempts, own.values()))))
        if layers := sorted({layer for each in own.values() if each for layer in each.layers}):
            waits.append(Row(entry, [", ".join(layers), *(_waits(own[item]) for item in retried)]))
    on_counts = [
        "Requests sent, and how it ended: ok, with the model's answer, or with an error for the caller."
    ]
    on_waits = [
        "Seconds that it asked to sleep before each retry. Most clients add jitter.",
        "client: OpenAI's or Anthropic's library, by x-stainless-retry-count. framework: a layer above it.",
    ]
    if any(attempt.by_clock for each in timelines.values() for attempt in each.attempts):
        on_waits.append("≤: no such sleep was seen. This is the time between attempts, with any lateness.")
    if any(each.skipped_sleeps for each in timelines.values()):
        on_waits.append("In brackets: a sleep that was asked for and not slept. --real-time sleeps it.")
    # Whole ids would not fit a terminal.
    headings = [item_column(item, item.removeprefix("net-")) for item in retried]
    return [
        results.table("attempts", list(map(item_column, items)), counts, on_counts),
        results.table("waits", ["retried by", *headings], waits, on_waits, varies=True),
    ]


def _attempts(timeline: RetryTimeline | None) -> str:
    if timeline is None:
        return "-"
    ending: str = timeline.outcome
    if timeline.outcome in ("passed", "raised"):
        ending = "ok" if timeline.answered and timeline.outcome == "passed" else "error"
    return f"{len(timeline.attempts)} {ending}"


def _waits(timeline: RetryTimeline | None) -> str:
    if timeline is None:
        return "-"
    retries = [attempt for attempt in timeline.attempts if attempt.wait is not None]
    slept = [f"{'≤' if retry.by_clock else ''}{retry.wait:.1f}" for retry in retries]
    return " ".join([*slept, *(f"({sleep:.0f})" for sleep in timeline.skipped_sleeps)]) or "-"
