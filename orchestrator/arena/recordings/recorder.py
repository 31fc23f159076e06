"""Stores one client's traffic as a run with a single trial, while it goes on."""

import asyncio
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict, replace

from arena.arenas.format.model import Arena, Item
from arena.errors import HarnessError
from arena.frameworks import Declaration
from arena.records import Entry, FrameworkRecord, Outcome, Score, Settings
from arena.scoring.totals import with_totals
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
        self._next_write: asyncio.TimerHandle | None = None
        store.add(self.score, Capture(), [])

    def add(self, position: int, exchange: Exchange) -> None:
        self._unwritten[position] = exchange
        self._next_write = self._next_write or self._write_soon()

    def add_all(self, exchanges: list[Exchange]) -> None:
        self._unwritten = dict(enumerate(exchanges))
        self.write()

    def write(self) -> None:
        """What fails to be written is kept for the next time."""
        exchanges = self._unwritten.values()
        seconds = round(self.score.seconds + sum(exchange.duration for exchange in exchanges), 4)
        score = replace(with_totals(self.score, exchanges), seconds=seconds)
        self.store.extend(score, self._unwritten)
        self.score, self._unwritten = score, {}

    def conclude(self, exit_status: int, our_fault: str | None = None, unplayed: str | None = None) -> None:
        """For a client that is our child. Unless it ended well, fewer calls must not look like a saving."""
        self.write()
        outcome, cause = _ending(self.score.attempts, exit_status, unplayed)
        if our_fault:
            outcome, cause = "harness_error", our_fault
        self.score = replace(self.score, outcome=outcome, cause=cause, exit_status=exit_status)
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


def _ending(attempts: int, exit_status: int, unplayed: str | None) -> tuple[Outcome, str | None]:
    """How the program ended. Its conversations are judged when the run is read."""
    if not attempts:
        return "harness_error", (
            f"No request reached the gateway, and the program exited with {exit_status}. "
            "It must take its provider from OPENAI_BASE_URL or ANTHROPIC_BASE_URL."
        )
    if exit_status:
        return "raised", f"the program exited with {exit_status}"
    return ("failed", unplayed) if unplayed else ("passed", None)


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
