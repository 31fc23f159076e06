"""A paused trial's folder travels with its next job, so that any worker can resume it."""

import base64
from pathlib import Path

LARGEST_FOLDER = 16 * 2**20


class FolderError(Exception):
    pass


def pack(folder: Path) -> dict[str, str]:
    # Links are left out: a worker must not have the supervisor read files elsewhere for it.
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink()]
    if sum(path.stat().st_size for path in paths) > LARGEST_FOLDER:
        raise FolderError(f"its folder holds more than {LARGEST_FOLDER // 2**20} MiB")
    return {str(path.relative_to(folder)): base64.b64encode(path.read_bytes()).decode() for path in paths}


def unpack(files: dict[str, str], folder: Path) -> None:
    for name, content in files.items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise FolderError(f"the path {name!r} leaves its folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))
