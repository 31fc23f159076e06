"""Opens a run's SQLite file: for its one writer, or for a reader that leaves the folder as it is."""

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from arena.errors import HarnessError, InputError

DATABASE = "trials.sqlite"
_WAL, _WAL_INDEX, _JOURNAL = (f"{DATABASE}-{suffix}" for suffix in ("wal", "shm", "journal"))
_FAULTS_OF_THE_DISK = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")
_READ_VERSION = slice(19, 20)  # of the file's header. It is 2 in WAL mode


@contextlib.contextmanager
def open_to_write(folder: Path, page_size: int = 4096) -> Iterator[sqlite3.Connection]:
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


@contextlib.contextmanager
def open_to_read(folder: Path) -> Iterator[sqlite3.Connection]:
    """Reads all that was committed, also by a writer that is under way or was killed."""
    with explained(folder, "read"), contextlib.ExitStack() as stack:
        try:
            if _needs_recovery(folder):
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wirearena-")))
                for name in (DATABASE, _WAL, _JOURNAL):
                    with contextlib.suppress(FileNotFoundError):
                        shutil.copyfile(folder / name, copy / name)
                uri = (copy / DATABASE).as_uri()
            else:
                uri = f"{(folder / DATABASE).resolve().as_uri()}?mode=ro&readonly_shm=1"
        except OSError as error:
            raise InputError(f"{folder / DATABASE} cannot be read: {error}") from None
        yield stack.enter_context(contextlib.closing(sqlite3.connect(uri, uri=True)))


def _needs_recovery(folder: Path) -> bool:
    """Whether SQLite would have to write in the folder: to undo a commit, or to make a WAL's index."""
    if (folder / _WAL).exists():
        return not (folder / _WAL_INDEX).exists()
    with (folder / DATABASE).open("rb") as file:
        return file.read(_READ_VERSION.stop)[_READ_VERSION] == b"\x02" or (folder / _JOURNAL).exists()


@contextlib.contextmanager
def explained(folder: Path, use: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if use == "written" and name.startswith(_FAULTS_OF_THE_DISK):
            raise HarnessError(f"{folder / DATABASE} cannot be written: {error}") from None
        raise InputError(f"{folder / DATABASE} cannot be read: {error}") from None
