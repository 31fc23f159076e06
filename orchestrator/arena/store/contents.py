"""What an open run holds: manifest.json, and trials.sqlite with the arenas, captures and scores."""

import contextlib
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from arena.arenas.format.json_schemas import STORED
from arena.arenas.format.model import Arena
from arena.errors import HarnessError, InputError
from arena.records import Manifest, Score, TrialKey
from arena.store.database import DATABASE, explained
from arena_gateway.capture import MCP, Capture, Exchange, ToolRun
from arena_worker.job import Result

MANIFEST = "manifest.json"
UNREADABLE = "is damaged, or was written by a newer wirearena"
SCHEMA = """
CREATE TABLE arenas (name TEXT PRIMARY KEY, content TEXT NOT NULL);
CREATE TABLE trials (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE,
    outcome TEXT NOT NULL, score TEXT NOT NULL, legs TEXT NOT NULL, tool_runs TEXT NOT NULL
);
CREATE TABLE exchanges (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    position INTEGER NOT NULL,
    exchange BLOB NOT NULL,
    UNIQUE (trial, position)
);
"""

_key = msgspec.json.Decoder(TrialKey)
_score = msgspec.json.Decoder(Score)
_exchange = msgspec.msgpack.Decoder(Exchange)


class Store:
    """A run of today's format. A subclass reads each earlier one."""

    def __init__(self, folder: Path, manifest: Manifest, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.manifest = manifest
        self._database = database

    @cached_property
    def arenas(self) -> list[Arena]:
        rows = self._database.execute("SELECT content FROM arenas ORDER BY rowid")
        try:
            arenas = [Arena.model_validate_json(content, context=STORED) for (content,) in rows]
        except ValueError:
            raise InputError(f"{self.folder / DATABASE} holds an arena that {UNREADABLE}.") from None
        if {arena.name for arena in arenas} != self.manifest.arena_hashes.keys():
            raise self.mismatch()
        return arenas

    def mismatch(self) -> InputError:
        return InputError(f"{self.folder} is damaged: {MANIFEST} and {DATABASE} are not of the same run.")

    def scores(self) -> Iterator[Score]:
        rows = self._database.execute("SELECT score FROM trials")
        return accumulate((self._migrate_score(_score.decode(score)) for (score,) in rows), _sharing_with)

    def finished(self) -> set[tuple[Any, ...]]:
        """The keys of the trials that need not run again."""
        rows = self._database.execute("SELECT score FROM trials WHERE outcome != 'harness_error'")
        return {_key.decode(score).key for (score,) in rows}

    def evidence(self, key: TrialKey) -> tuple[Capture, list[Result]]:
        condition, values = self._row_of(key)
        query = f"SELECT id, legs, tool_runs FROM trials WHERE {condition}"
        trial, legs, tool_runs = self._database.execute(query, values).fetchone()
        rows = self._database.execute(
            "SELECT exchange FROM exchanges WHERE trial = ? ORDER BY position", [trial]
        )
        exchanges = [self._migrate_exchange(_exchange.decode(exchange)) for (exchange,) in rows]
        capture = Capture(
            [exchange for exchange in exchanges if exchange.protocol != MCP],
            msgspec.json.decode(tool_runs, type=list[ToolRun]),
            [exchange for exchange in exchanges if exchange.protocol == MCP],
        )
        return capture, msgspec.json.decode(legs, type=list[Result])

    def add(self, score: Score, capture: Capture, legs: list[Result]) -> None:
        texts = [msgspec.json.encode(value).decode() for value in (score, legs, capture.tool_runs)]
        values = [_stored_key(score), score.outcome, *texts]
        exchanges = [*capture.exchanges, *capture.mcp_exchanges]
        with self._writing():
            trial = self._database.execute(
                "INSERT OR REPLACE INTO trials VALUES (NULL, ?, ?, ?, ?, ?)", values
            ).lastrowid
            self._database.executemany(
                "INSERT INTO exchanges VALUES (?, ?, ?)",
                [(trial, *row) for row in enumerate(map(msgspec.msgpack.encode, exchanges))],
            )

    def extend(self, score: Score, exchanges: dict[int, Exchange]) -> None:
        """Adds exchanges, by position, to the run's only trial, which goes on while it is being recorded."""
        rows = [(position, msgspec.msgpack.encode(exchange)) for position, exchange in exchanges.items()]
        values = [score.outcome, msgspec.json.encode(score).decode()]
        with self._writing():
            self._database.executemany("INSERT INTO exchanges VALUES (1, ?, ?)", rows)
            self._database.execute("UPDATE trials SET outcome = ?, score = ? WHERE id = 1", values)

    def exchanges(self) -> Iterator[Exchange]:
        rows = self._database.execute("SELECT exchange FROM exchanges ORDER BY trial, position")
        return (self._migrate_exchange(_exchange.decode(exchange)) for (exchange,) in rows)

    def save_manifest(self) -> None:
        draft = self.folder / f"{MANIFEST}.new"
        try:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.manifest)) + b"\n")
        except OSError as error:
            raise HarnessError(f"{self.folder / MANIFEST} cannot be written: {error.strerror}") from None
        draft.replace(self.folder / MANIFEST)

    def _row_of(self, key: TrialKey) -> tuple[str, list[object]]:
        """The condition that finds the trial's row, with its parameters."""
        return "key = ?", [_stored_key(key)]

    def _migrate_score(self, score: Score) -> Score:
        return score

    def _migrate_exchange(self, exchange: Exchange) -> Exchange:
        return exchange

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with explained(self.folder, "written"), self._database:
            yield


def _stored_key(key: TrialKey) -> str:
    return msgspec.json.encode(key.departures(), order="sorted").decode()


def _sharing_with(previous: Score, score: Score) -> Score:
    """Reuses the equal fields of the score before, which halves the memory of a report's scores.

    Arguments are left out, since 1 == True.
    """
    fields = zip(Score.__struct_fields__, astuple(previous), astuple(score), strict=True)
    return replace(score, **{name: old for name, old, new in fields if name != "tool_runs" and old == new})
