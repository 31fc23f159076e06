"""One virtual environment per lock file, built by uv on first use into the user's cache."""

import asyncio
import contextlib
import fcntl
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from arena.cache import cache_folder
from arena.errors import HarnessError
from arena.frameworks import Framework
from arena_worker.footprint import installed_packages
from arena_worker.supervisor import Launch

LOCK_OPTIONS = ["--universal", "--python-version=3.11", "--generate-hashes", "--no-header", "--no-annotate"]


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
        shutil.rmtree(self.folder, ignore_errors=True)
        declaration = self.framework.declaration
        supported = platform.python_version() in SpecifierSet(declaration.python)
        self._log.write_bytes(b"")
        python = sys.executable if supported else declaration.python
        await self._uv(lock, "venv", "--no-project", "--python", python, self.folder)
        if declaration.requirements:
            await self._uv(
                lock, "pip", "sync", "--python", self.python, "--require-hashes", self.framework.lock_file
            )
        versions = installed_packages(self.folder)
        listing = self.folder / "building"
        listing.write_text("".join(f"{name}=={versions[name]}\n" for name in versions), "utf-8")
        listing.rename(self.folder / "built")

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


def resolve(requirements: list[str], *options: str, keeping: str = "") -> str:
    """A lock for every platform, with hashes and no URLs. The pins in `keeping` move only if they must."""
    with tempfile.TemporaryDirectory() as scratch:
        lock = Path(scratch, "requirements.lock")
        lock.write_text(keeping, "utf-8")
        resolved = subprocess.run(
            [
                find_uv_bin(),
                "pip",
                "compile",
                "--quiet",
                *LOCK_OPTIONS,
                f"--output-file={lock}",
                *options,
                "-",
            ],
            input="\n".join(requirements),
            capture_output=True,
            text=True,
            cwd=scratch,  # or an override in the user's project would move a version, unseen
        )
        if resolved.returncode:
            raise HarnessError(f"Could not resolve {', '.join(requirements)}:\n{resolved.stderr}")
        return lock.read_text("utf-8")


def write_lock(requirements: list[str], lock_file: Path) -> None:
    lock_file.write_text(resolve(requirements), "utf-8")
