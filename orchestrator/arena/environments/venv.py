"""One virtual environment per lock file, built by uv on first use into the user's cache."""

import asyncio
import contextlib
import fcntl
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from uv import find_uv_bin

from arena.errors import HarnessError, InputError
from arena.frameworks import Framework
from arena.util.cache_dir import cache_folder
from arena_worker.supervisor.footprint import installed_packages
from arena_worker.supervisor.process import Launch

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]  # a lock is for the first that can take it, and later ones
_LOCK_OPTIONS = ["--universal", "--generate-hashes", "--no-header", "--no-annotate"]
_NEEDS_PYTHON = "# Needs Python "  # begins a lock that is not for the oldest
# uv tells these causes apart only in words.
_PYTHON_TOO_OLD = re.compile(r"requested\s+Python\s+version|requires\s+Python\s*>")
_NO_WHEEL = re.compile(
    r"(?:Distribution|Failed to build|Failed to download and build)\s+`([\w.-]+==[\w.+!]+)"
    r"|([\w.-]+==[\w.+!]+)\s+has\s+no\s+(?:usable\s+)?wheels"
)


class _NoWheel(HarnessError):
    pass


@dataclass(frozen=True)
class Environment:
    framework: Framework

    @property
    def folder(self) -> Path:
        python = f"py{sys.version_info.major}.{sys.version_info.minor}"
        return cache_folder() / "environments" / f"{self.framework.lock_hash[:16]}-{python}"

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def is_built(self) -> bool:
        # The marker is written last, so an install that was cut short is done again.
        return (self.folder / "built").exists() and self.python.exists()

    @property
    def launch(self) -> Launch:
        variables = self.framework.declaration.environment
        return Launch(self.python, self.framework.folder, variables, cache_folder() / "bytecode")

    def packages(self) -> dict[str, str]:
        """Every installed package's version, and Python's."""
        listing = (self.folder / "built").read_text("utf-8")
        return dict(line.split("==") for line in listing.splitlines())

    async def build(self) -> None:
        if self.is_built:
            return
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            async with _exclusive(Path(f"{self.folder}.lock")) as lock:
                if not self.is_built:
                    await self._install(lock)
        except OSError as error:
            raise HarnessError(f"Could not install {self.framework.name}: {error}") from None

    async def _install(self, lock: int) -> None:
        self._log.write_bytes(b"")
        oldest = self._oldest_python()
        wanted = SpecifierSet(self.framework.declaration.python) & f">={oldest}"
        try:
            is_supported = wanted.contains(platform.python_version().rstrip("+"), prereleases=True)
            await self._sync(lock, sys.executable if is_supported else str(wanted))
        except _NoWheel as error:
            if platform.python_version().startswith(f"{oldest}."):
                raise
            try:
                await self._sync(lock, oldest)  # a new Python gets its wheels last
            except HarnessError:
                raise error from None
        versions = installed_packages(self.folder)
        listing = self.folder / "building"
        listing.write_text("".join(f"{name}=={versions[name]}\n" for name in versions), "utf-8")
        listing.rename(self.folder / "built")

    def _oldest_python(self) -> str:
        declaration = self.framework.declaration
        lock = self.framework.lock_file.read_text("utf-8") if declaration.requirements else ""
        needed = re.match(rf"{_NEEDS_PYTHON}(\S+)", lock)
        return needed[1] if needed else _pythons(declaration.python)[0]

    async def _sync(self, lock: int, python: str) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        try:
            await self._uv(lock, "venv", "--no-project", "--python", python, self.folder)
        except HarnessError as error:
            if python == sys.executable:
                raise
            raise HarnessError(
                f"{error}. It needs Python {python}: install one, or put it on PATH."
            ) from None
        if self.framework.declaration.requirements:
            await self._uv(
                lock, "pip", "sync", "--python", self.python, "--require-hashes", self.framework.lock_file
            )

    @property
    def _log(self) -> Path:
        return Path(f"{self.folder}.log")

    async def _uv(self, lock: int, *arguments: str | Path) -> None:
        with self._log.open("ab") as output:
            # Run outside the user's project, whose uv settings are not meant for this.
            process = await asyncio.create_subprocess_exec(
                find_uv_bin(),
                *arguments,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder.parent,
                pass_fds=[lock],  # if we are killed, it finishes, and the next run must wait for that
            )
        try:
            status = await process.wait()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        if status:
            # The log is not quoted, since it may name a private index, and runs get shared.
            is_full = b"No space left" in self._log.read_bytes() or not shutil.disk_usage(self._log).free
            if not is_full and (found := _NO_WHEEL.search(self._log.read_text("utf-8", "replace"))):
                raise _NoWheel(
                    f"Could not install {self.framework.name}: {found[1] or found[2]} has no wheel for this "
                    f"Python on {platform.system()} {platform.machine()}, and could not be built. Try "
                    f"--runtime docker, or another version of it by --with. The log is {self._log}"
                )
            why = ": the disk is full" if is_full else ""
            raise HarnessError(f"Could not install {self.framework.name}{why}. The log is {self._log}")


@contextlib.asynccontextmanager
async def _exclusive(path: Path) -> AsyncIterator[int]:
    with path.open("w") as lock:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(0.2)  # polling, unlike a blocked thread, can be cancelled
        yield lock.fileno()


def _pythons(supported: str) -> list[str]:
    try:
        allowed = SpecifierSet(supported)
    except InvalidSpecifier:
        raise InputError(f'`python` takes a range such as ">=3.12", not {supported!r}.') from None
    found = [each for each in PYTHONS if any(f"{each}.{patch}" in allowed for patch in range(40))]
    if not found:
        raise InputError(f'`python = "{supported}"` allows none of Python {", ".join(PYTHONS)}.')
    return found


def resolve(requirements: list[str], *options: str, keeping: str = "", python: str = "") -> str:
    """A lock for every platform, with hashes and no URLs. The pins in `keeping` move only if they must."""
    with tempfile.TemporaryDirectory() as scratch:
        lock = Path(scratch, "requirements.lock")
        lock.write_text(keeping, "utf-8")
        command = [
            find_uv_bin(),
            "pip",
            "compile",
            "--quiet",
            *_LOCK_OPTIONS,
            f"--output-file={lock}",
            *options,
        ]
        for oldest in _pythons(python):
            resolved = subprocess.run(
                [*command, f"--python-version={oldest}", "-"],
                input="\n".join(requirements),
                capture_output=True,
                encoding="utf-8",
                cwd=scratch,  # or an override in the user's project would move a version, unseen
            )
            if not resolved.returncode:
                note = "" if oldest == PYTHONS[0] else f"{_NEEDS_PYTHON}{oldest} or later.\n"
                return note + lock.read_text("utf-8")
            if not _PYTHON_TOO_OLD.search(resolved.stderr):
                break
        raise HarnessError(f"Could not resolve {', '.join(requirements)}:\n{resolved.stderr}")


def write_lock(requirements: list[str], lock_file: Path, python: str = "") -> None:
    lock_file.write_text(resolve(requirements, python=python), "utf-8")
