"""Makes, reopens and reads a run's folder, which has one writer at a time."""

import contextlib
import fcntl
import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from arena.arenas.format.model import Arena
from arena.errors import InputError
from arena.records import FORMAT_VERSION, Manifest
from arena.store.contents import DATABASE, MANIFEST, SCHEMA, UNREADABLE, Store, explained

RUNS = Path("results", "runs")
LOCKS = "locks"
_STARTING = ".wirearena-starting"  # there from before a new run's first file until after its manifest


class _Versioned(msgspec.Struct):
    format_version: int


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
            database.executescript(f"BEGIN; {SCHEMA}")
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
        raise InputError(
            f"{folder} already holds a run. Choose another --out. `arena run --resume` finishes one."
        )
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
        if (folder / _STARTING).exists():
            (folder / _STARTING).unlink()
        yield Store(folder, manifest, database)


@contextlib.contextmanager
def read_run(folder: Path) -> Iterator[Store]:
    manifest = _read_manifest(folder)
    uri = f"{(folder / DATABASE).resolve().as_uri()}?mode=ro"
    with explained(folder, "read"), contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
        yield Store(folder, manifest, database)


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
        raise InputError(f"{path} {UNREADABLE}: {error}") from None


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
        explained(folder, "written"),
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
