"""Digests of source trees, by which a run tells whether a container holds the code that it has itself."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
FRAMEWORKS = PACKAGE / "frameworks"
_IMPORT = re.compile(rb"arena_worker\.frameworks(?:\.| import )(\w+)")


def source_files(root: Path, *left_out: str) -> Iterator[Path]:
    """The files that go into an image: none that is hidden, such as .env, and no bytecode."""
    for folder, subfolders, files in os.walk(root):
        skipped = {"__pycache__", *(left_out if folder == str(root) else ())}
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in skipped)
        yield from (Path(folder, name) for name in sorted(files) if name[0] != ".")


def tree_digest(root: Path, *left_out: str) -> str:
    digest = hashlib.sha256()
    for path in source_files(root, *left_out):
        digest.update(os.fsencode(path.relative_to(root)) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def borrowed_folders(folder: Path) -> list[Path]:
    """The other built-in adapters that this one imports from, directly or not."""
    found = [folder]
    for each in found:
        texts = (path.read_bytes() for path in source_files(each) if path.suffix == ".py")
        named = {FRAMEWORKS / name.decode() for text in texts for name in _IMPORT.findall(text)}
        found += [path for path in named if path.is_dir() and path not in found]
    return sorted(found[1:])


def worker_fingerprint(folder: Path) -> str:
    """Covers the lock file, the adapter and the host, but no unrelated framework."""
    trees = [*map(tree_digest, [folder, *borrowed_folders(folder)]), tree_digest(PACKAGE, FRAMEWORKS.name)]
    return hashlib.sha256("".join(trees).encode()).hexdigest()[:32]
