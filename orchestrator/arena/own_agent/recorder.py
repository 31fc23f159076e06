"""Stores one client's traffic as a run with a single trial, while it goes on."""

import asyncio
import contextlib
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec.structs import asdict, replace

from arena.arenas.format.model import Arena, Item
from arena.errors import HarnessError
from arena.frameworks import Declaration
from arena.records import Entry, FrameworkRecord, Outcome, Score, Settings, total_cost
from arena.store import Store, create_run
from arena.trials.plan import new_manifest
from arena.util.text import printable
from arena_gateway.capture import Capture, Exchange

_WRITE_WITHIN = 0.2  # seconds. A commit for each exchange would hold up the next request
_PAGE_SIZE = 16_384  # its commits are large, and each page costs several system calls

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
        self.failure: str | None = None  # why the last write failed, if it did
        self._unwritten: dict[int, Exchange] = {}
        self._last: Exchange | None = None
        self._next_write: asyncio.TimerHandle | None = None
        store.add(self.score, Capture(), [])

    def add(self, position: int, exchange: Exchange) -> None:
        self._unwritten[position] = self._last = exchange
        self._next_write = self._next_write or self._write_soon()

    def write(self) -> None:
        """What fails to be written is kept for the next time."""
        score = _with(self.score, self._unwritten.values())
        self.store.extend(score, self._unwritten)
        self.score, self._unwritten = score, {}

    def conclude(self, exit_status: int, our_fault: str | None = None, unplayed: str | None = None) -> None:
        """For a client that is our child. Unless it ended well, fewer calls must not look like a saving."""
        self.write()
        if self.score.outcome == "passed":
            outcome, cause = _ending(self._last, exit_status, unplayed)
            if our_fault:
                outcome, cause = "harness_error", our_fault
            self.score = replace(self.score, outcome=outcome, cause=cause)
            self.write()

    def _write_soon(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(_WRITE_WITHIN, self._try_to_write)

    def _try_to_write(self) -> None:
        try:
            self.write()
            self._next_write = self.failure = None
        except HarnessError as error:
            if not self.failure:
                print(f"{printable(str(error))}. Requests are refused until it can be.", file=sys.stderr)
            self._next_write, self.failure = self._write_soon(), str(error)


def _ending(last: Exchange | None, exit_status: int, unplayed: str | None) -> tuple[Outcome, str | None]:
    if last is None:
        return "harness_error", (
            f"No request reached the gateway, and the program exited with {exit_status}. "
            "It must take its provider from OPENAI_BASE_URL or ANTHROPIC_BASE_URL."
        )
    if exit_status:
        return "raised", f"the program exited with {exit_status}"
    if not last.answered:
        return "failed", f"the program ended after a request with no answer ({last.error or last.status})"
    return ("failed", unplayed) if unplayed else ("passed", None)


def _with(score: Score, exchanges: Collection[Exchange]) -> Score:
    usages = [exchange.usage for exchange in exchanges if exchange.usage]
    costs = [exchange.cost for exchange in exchanges if exchange.usage]
    if score.prompt_tokens or score.cost is not None:
        costs.append(score.cost)
    refused = next((exchange for exchange in exchanges if exchange.kind in ("miss", "over_budget")), None)
    if refused and score.outcome == "passed":
        cause = f"Replay miss. {refused.error}" if refused.kind == "miss" else refused.error
        score = replace(score, outcome="harness_error", cause=cause)
    return replace(
        score,
        llm_calls=score.llm_calls + sum(exchange.answered for exchange in exchanges),
        attempts=score.attempts + len(exchanges),
        request_bytes=score.request_bytes + sum(len(exchange.request) for exchange in exchanges),
        prompt_tokens=score.prompt_tokens + sum(usage.prompt for usage in usages),
        completion_tokens=score.completion_tokens + sum(usage.completion for usage in usages),
        tokens_estimated=score.tokens_estimated or any(usage.estimated for usage in usages),
        cost=total_cost(costs),
        seconds=round(score.seconds + sum(exchange.duration for exchange in exchanges), 4),
    )


@contextlib.contextmanager
def record_traffic(folder: Path, settings: Settings) -> Iterator[Traffic]:
    declaration = Declaration(title="A client of the gateway", requirements=[])
    record = FrameworkRecord(reference="", version="", lock_hash="", adapter_hash="", declaration=declaration)
    manifest = new_manifest(settings, [CLIENT], {CLIENT.framework: record}, [ARENA], 1, kind="traffic")
    with create_run(folder, manifest, [ARENA], page_size=_PAGE_SIZE) as store:
        traffic = Traffic(store)
        try:
            yield traffic
        finally:
            traffic.write()
