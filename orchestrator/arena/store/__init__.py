"""A run on disk."""

from arena.store.contents import MANIFEST, Store
from arena.store.database import DATABASE
from arena.store.folders import LOCKS, RUNS, create_run, latest_run, new_run_folder, read_run, reopen_run

__all__ = [
    "DATABASE",
    "LOCKS",
    "MANIFEST",
    "RUNS",
    "Store",
    "create_run",
    "latest_run",
    "new_run_folder",
    "read_run",
    "reopen_run",
]
