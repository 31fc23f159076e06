"""Makes, reopens and reads a run's folder, which has one writer at a time."""

import contextlib
import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from arena.arenas.format.model import Arena
from arena.errors import InputError
from arena.records import FORMAT_VERSION, Manifest, Versioned
from arena.store.contents import MANIFEST, SCHEMA, UNREADABLE, Store
from arena.store.database import DATABASE, open_to_read, open_to_write
from arena.store.format1 import Format1Store, migrate_manifest

RUNS = Path("results", "runs")
LOCKS = "locks"
_STARTING = ".wirearena-starting"  # there from before a new run's first file until after its manifest


def new_run_folder() -> Path:
    return RUNS / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def latest_run() -> Path:
    manifests = list(RUNS.glob(f"*/{MANIFEST}"))
    if not manifests:
        raise InputError(f"There is no run under {RUNS}. Name one.")
    return max(manifests, key=lambda path: path.stat().st_mtime).parent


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
        with open_to_write(folder, page_size) as database:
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
    if manifest.format_version < FORMAT_VERSION:  # its trials were run and scored by other code
        raise InputError(
            f"Cannot resume {folder}: an earlier wirearena started it, in format {manifest.format_version}. "
            "Finish it with that one, or start a new run. It can still be reported, compared and replayed."
        )
    with _sole_writer(folder), open_to_write(folder) as database:
        if (folder / _STARTING).exists():
            (folder / _STARTING).unlink()
        yield Store(folder, manifest, database)


@contextlib.contextmanager
def read_run(folder: Path) -> Iterator[Store]:
    manifest = _read_manifest(folder)
    with open_to_read(folder) as database:
        if manifest.format_version == 1:
            yield Format1Store(folder, migrate_manifest(manifest), database)
        else:
            yield Store(folder, manifest, database)


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.exists() and (folder / _STARTING).exists():
        raise InputError(f"{folder} was stopped before its first trial. Run its first command again.")
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=Versioned).format_version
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
