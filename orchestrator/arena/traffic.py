"""Stores one client's traffic as a run with a single trial, while it goes on."""

import asyncio
import contextlib
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict, replace

from arena.arena_files.model import Arena, Item
from arena.frameworks import Declaration
from arena.plan import new_manifest
from arena.records import Entry, FrameworkRecord, Score, Settings
from arena.store import Store, create_run
from arena_gateway.capture import Capture, Exchange
from arena_gateway.conversation import Usage

_WRITE_WITHIN = 0.2  # seconds. A commit for each exchange would hold up the next request

CLIENT = Entry(framework="client")
_ITEM = Item(id="all", input="Whatever the client sent.")
ARENA = Arena(name="traffic", instructions="The client's own.", tables=["traffic", "wire"], items=[_ITEM])


class Traffic:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.score = Score(
            **asdict(CLIENT),
            arena=ARENA.name,
            item=_ITEM.id,
            repeat=0,
            outcome="passed",
            tokens_estimated=False,
        )
        self._has_unpriced = False
        self._unwritten: dict[int, Exchange] = {}
        self._next_write: asyncio.TimerHandle | None = None
        store.add(self.score, Capture(), [])

    def add(self, position: int, exchange: Exchange) -> None:
        self._count(exchange)
        self._unwritten[position] = exchange
        self._next_write = self._next_write or asyncio.get_running_loop().call_later(
            _WRITE_WITHIN, self.write
        )

    def write(self) -> None:
        """What fails to be written is kept for the next time."""
        self._next_write = None
        self.store.extend(self.score, self._unwritten)
        self._unwritten = {}

    def _count(self, exchange: Exchange) -> None:
        score, usage = self.score, exchange.usage or Usage(0, 0, estimated=False)
        self._has_unpriced |= exchange.usage is not None and exchange.cost is None
        cost = score.cost if exchange.cost is None else (score.cost or 0.0) + exchange.cost
        is_first_miss = exchange.kind == "miss" and score.outcome == "passed"
        self.score = replace(
            score,
            outcome="harness_error" if is_first_miss else score.outcome,
            cause=f"Replay miss. {exchange.error}" if is_first_miss else score.cause,
            llm_calls=score.llm_calls + exchange.answered,
            attempts=score.attempts + 1,
            request_bytes=score.request_bytes + len(exchange.request),
            prompt_tokens=score.prompt_tokens + usage.prompt,
            completion_tokens=score.completion_tokens + usage.completion,
            tokens_estimated=score.tokens_estimated or usage.estimated,
            cost=None if self._has_unpriced else cost,
            seconds=round(score.seconds + exchange.duration, 4),
        )


@contextlib.contextmanager
def record_traffic(folder: Path, settings: Settings) -> Iterator[Traffic]:
    declaration = Declaration(title="A client of the gateway", requirements=[])
    record = FrameworkRecord(reference="", version="", lock_hash="", adapter_hash="", declaration=declaration)
    manifest = new_manifest(settings, [CLIENT], {CLIENT.framework: record}, [ARENA], planned_trials=1)
    with create_run(folder, manifest, [ARENA]) as store:
        traffic = Traffic(store)
        try:
            yield traffic
        finally:
            traffic.write()
