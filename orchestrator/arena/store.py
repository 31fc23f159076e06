"""A run on disk: manifest.json, and trials.sqlite with the arenas, captures and scores."""

import contextlib
import fcntl
import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from arena.arena_files.model import Arena
from arena.errors import HarnessError, InputError
from arena.records import FORMAT_VERSION, Manifest, Score, TrialKey
from arena_gateway.capture import Capture, Exchange, ToolRun
from arena_worker.job import Result

RUNS = Path("results", "runs")
MANIFEST = "manifest.json"
DATABASE = "trials.sqlite"
LOCKS = "locks"
_STARTING = ".wirearena-starting"  # there from before a new run's first file until after its manifest

_UNREADABLE = "is damaged, or was written by a newer wirearena"
_FAULTS_OF_THE_DISK = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")
_KEY = ", ".join(TrialKey.__struct_fields__)
_KEY_IS = f"({_KEY}) = ({', '.join('?' * len(TrialKey.__struct_fields__))})"
_SCHEMA = f"""
CREATE TABLE arenas (name TEXT PRIMARY KEY, content TEXT NOT NULL);
CREATE TABLE trials (
    id INTEGER PRIMARY KEY, {_KEY},
    outcome TEXT NOT NULL, score TEXT NOT NULL, legs TEXT NOT NULL, tool_runs TEXT NOT NULL,
    UNIQUE ({_KEY})
);
CREATE TABLE exchanges (
    trial INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    position INTEGER NOT NULL,
    exchange BLOB NOT NULL,
    UNIQUE (trial, position)
);
"""


class _Versioned(msgspec.Struct):
    format_version: int


class Store:
    def __init__(self, folder: Path, manifest: Manifest, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.manifest = manifest
        self._database = database

    @cached_property
    def arenas(self) -> list[Arena]:
        rows = self._database.execute("SELECT content FROM arenas ORDER BY rowid")
        try:
            arenas = [Arena.model_validate_json(content) for (content,) in rows]
        except ValueError:
            raise InputError(f"{self.folder / DATABASE} holds an arena that {_UNREADABLE}.") from None
        if {arena.name for arena in arenas} != self.manifest.arena_hashes.keys():
            raise self.mismatch()
        return arenas

    def mismatch(self) -> InputError:
        return InputError(f"{self.folder} is damaged: {MANIFEST} and {DATABASE} are not of the same run.")

    def scores(self) -> Iterator[Score]:
        decoder = msgspec.json.Decoder(Score)
        return (decoder.decode(score) for (score,) in self._database.execute("SELECT score FROM trials"))

    def finished(self) -> set[tuple[Any, ...]]:
        """The keys of the trials that need not run again."""
        return set(self._database.execute(f"SELECT {_KEY} FROM trials WHERE outcome != 'harness_error'"))

    def evidence(self, key: TrialKey) -> tuple[Capture, list[Result]]:
        query = f"SELECT id, legs, tool_runs FROM trials WHERE {_KEY_IS}"
        trial, legs, tool_runs = self._database.execute(query, key.key).fetchone()
        rows = self._database.execute(
            "SELECT exchange FROM exchanges WHERE trial = ? ORDER BY position", [trial]
        )
        exchanges = [msgspec.msgpack.decode(exchange, type=Exchange) for (exchange,) in rows]
        capture = Capture(exchanges, msgspec.json.decode(tool_runs, type=list[ToolRun]))
        return capture, msgspec.json.decode(legs, type=list[Result])

    def add(self, score: Score, capture: Capture, legs: list[Result]) -> None:
        texts = [msgspec.json.encode(value).decode() for value in (score, legs, capture.tool_runs)]
        values = [*score.key, score.outcome, *texts]
        with self._writing():
            trial = self._database.execute(
                f"INSERT OR REPLACE INTO trials VALUES (NULL, {', '.join('?' * len(values))})", values
            ).lastrowid
            self._database.executemany(
                "INSERT INTO exchanges VALUES (?, ?, ?)",
                [(trial, *row) for row in enumerate(map(msgspec.msgpack.encode, capture.exchanges))],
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
        return (msgspec.msgpack.decode(exchange, type=Exchange) for (exchange,) in rows)

    def save_manifest(self) -> None:
        draft = self.folder / f"{MANIFEST}.new"
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.manifest)) + b"\n")
        draft.replace(self.folder / MANIFEST)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with _explained(self.folder, "written"), self._database:
            yield


def new_run_folder() -> Path:
    return RUNS / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


@contextlib.contextmanager
def create_run(
    folder: Path,
    manifest: Manifest,
    arenas: list[Arena],
    add_files: Callable[[Path], None] = lambda _: None,
    page_size: int = 4096,
) -> Iterator[Store]:
    """The manifest is written last, so a folder that has one can be resumed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}") from None
    with _sole_writer(folder):
        _claim(folder)
        with _writable_database(folder, page_size) as database:
            database.executescript(f"BEGIN; {_SCHEMA}")
            with database:
                database.executemany(
                    "INSERT INTO arenas VALUES (?, ?)", [(a.name, a.to_json()) for a in arenas]
                )
            add_files(folder)
            store = Store(folder, manifest, database)
            store.save_manifest()
            (folder / _STARTING).unlink()
            yield store


def _claim(folder: Path) -> None:
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} already holds a run. Choose another --out, or add --resume to finish it.")
    if (folder / _STARTING).exists():  # of a run that was stopped before its first trial
        for path in folder.glob(f"{DATABASE}*"):
            path.unlink()
        shutil.rmtree(folder / LOCKS, ignore_errors=True)
    elif any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Give --out a new or an empty folder.")
    (folder / _STARTING).touch()


@contextlib.contextmanager
def reopen_run(folder: Path) -> Iterator[Store]:
    manifest = _read_manifest(folder)
    with _sole_writer(folder), _writable_database(folder) as database:
        (folder / _STARTING).unlink(missing_ok=True)
        yield Store(folder, manifest, database)


@contextlib.contextmanager
def read_run(folder: Path) -> Iterator[Store]:
    manifest = _read_manifest(folder)
    uri = f"{(folder / DATABASE).resolve().as_uri()}?mode=ro"
    with _explained(folder, "read"), contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
        yield Store(folder, manifest, database)


@contextlib.contextmanager
def _explained(folder: Path, use: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if use == "written" and name.startswith(_FAULTS_OF_THE_DISK):
            raise HarnessError(f"{folder / DATABASE} cannot be written: {error}") from None
        raise InputError(f"{folder / DATABASE} cannot be read: {error}") from None


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.exists() and (folder / _STARTING).exists():
        raise InputError(f"{folder} was stopped before its first trial. Run its first command again.")
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise InputError(f"{folder} has format {version}, newer than this wirearena reads. Upgrade it.")
        (folder / DATABASE).stat()
        return msgspec.json.decode(content, type=Manifest)
    except OSError as error:
        raise InputError(f"{folder} is not a run: {error.filename}: {error.strerror}") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{path} {_UNREADABLE}: {error}") from None


@contextlib.contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another process is writing to {folder}.") from None
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _writable_database(folder: Path, page_size: int = 4096) -> Iterator[sqlite3.Connection]:
    with (
        _explained(folder, "written"),
        contextlib.closing(sqlite3.connect(folder / DATABASE, check_same_thread=False)) as database,
    ):
        for setting in (
            f"page_size={page_size}",
            "synchronous=NORMAL",
            "journal_mode=WAL",
            "foreign_keys=ON",
        ):
            database.execute(f"PRAGMA {setting}").fetchall()
        try:
            yield database
        finally:
            # Back to one file, which can be copied or be read-only. A reader may block this.
            with contextlib.suppress(sqlite3.Error):
                database.executescript("PRAGMA busy_timeout=0; PRAGMA journal_mode=DELETE")
