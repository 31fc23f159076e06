"""Digests of what shapes a run's results beside its arenas and adapters, so that a resume mixes nothing."""

import hashlib
import modulefinder
import sys
from collections.abc import Iterable
from pathlib import Path

import arena
import arena_gateway
from arena.store import DATABASE
from arena_worker.container.fingerprint import FRAMEWORKS, PACKAGE, tree_digest


def input_hashes(python_tools: Iterable[str], recording: str | None) -> dict[str, str]:
    """Each key completes the sentence "… has changed"."""
    ours = [Path(arena_gateway.__file__).parent, Path(arena.__file__).parent / "scoring"]
    hashes = {
        "wirearena's own code": "".join([*map(tree_digest, ours), tree_digest(PACKAGE, FRAMEWORKS.name)]),
        "the version of Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    for file in sorted({target.rpartition(":")[0] for target in python_tools}):
        hashes[f"the code of {file}"] = _digest(_with_its_imports(Path(file)))
    if recording:
        hashes["the recording"] = _digest([Path(recording, DATABASE)])
    return hashes


def _with_its_imports(file: Path) -> list[Path]:
    """The file, and the modules beside it that it imports, directly or not."""
    finder = modulefinder.ModuleFinder([str(file.parent)])
    finder.run_script(str(file))
    return sorted(Path(found) for module in finder.modules.values() if (found := vars(module)["__file__"]))


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
