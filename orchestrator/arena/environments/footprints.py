"""Footprints are measured once for each lock file, adapter and runtime, and kept in the user's cache."""

import contextlib
import os
from pathlib import Path

import msgspec

from arena.frameworks import Framework
from arena.records import Footprint
from arena.util.cache_dir import cache_folder


def kept_footprint(framework: Framework, runtime: str) -> Footprint | None:
    try:
        return msgspec.json.decode(_path(framework, runtime).read_bytes(), type=Footprint)
    except (OSError, msgspec.DecodeError):
        return None


def keep_footprint(framework: Framework, runtime: str, footprint: Footprint) -> None:
    path = _path(framework, runtime)
    draft = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):  # a read-only cache only means measuring again
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(msgspec.json.encode(footprint))
        draft.replace(path)


def _path(framework: Framework, runtime: str) -> Path:
    name = f"{framework.lock_hash[:16]}-{framework.adapter_hash[:16]}-{runtime}.json"
    return cache_folder() / "footprints" / name
