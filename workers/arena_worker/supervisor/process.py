"""Keeps one warm worker process, hands it jobs, and enforces their deadlines by killing it."""

import asyncio
import contextlib
import os
import signal
import tempfile
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena_worker.host import boot
from arena_worker.host.loop import READY
from arena_worker.job import DUMMY_KEY, Job, Result
from arena_worker.supervisor import footprint, pause_folder

LONGEST_START = 300.0
MOST_OUTPUT = 64 * 2**20  # bytes that one job may print
LARGEST_RESULT = 16 * 2**20
_KEPT_OUTPUT = 8_000


class StartError(Exception):
    """The worker ended or hung before it was ready for a job."""


@dataclass(frozen=True)
class Launch:
    python: Path
    folder: Path  # holds adapter.py
    variables: Mapping[str, str] = field(default_factory=dict)
    bytecode_cache: Path | None = None

    def environment(self, home: str) -> dict[str, str]:
        """Nothing is inherited: frameworks read ambient keys, proxies and tracing switches."""
        cache = {"PYTHONPYCACHEPREFIX": str(self.bytecode_cache)} if self.bytecode_cache else {}
        return {
            "PATH": os.pathsep.join([str(self.python.parent), os.defpath]),
            "HOME": home,
            "TMPDIR": home,
            "LANG": "C.UTF-8",
            "PYTHONUTF8": "1",
            "PYTHONHASHSEED": "0",  # some prompts list the members of a set
            "OPENAI_API_KEY": DUMMY_KEY,
            "DO_NOT_TRACK": "1",
            # With no proxy variable at all, Python asks macOS for the system's proxy.
            "NO_PROXY": "*",
            "no_proxy": "*",
            # A worker speaks only plain HTTP, and loading real certificates costs 30 ms for each new client.
            "SSL_CERT_DIR": home,
            **cache,
            **self.variables,
        }


class WarmProcess:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._worker: _Worker | None = None

    async def start(self) -> None:
        """Has a worker ready, so that its start does not count against a job's deadline."""
        if self._worker and self._worker.process.returncode is None:
            return
        await self.stop()
        home = tempfile.TemporaryDirectory(prefix="wirearena-", ignore_cleanup_errors=True)
        process = await asyncio.create_subprocess_exec(
            self._launch.python,
            "-P",
            boot.__file__,
            self._launch.folder,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=home.name,
            env=self._launch.environment(home.name),
            limit=LARGEST_RESULT,
            start_new_session=True,
        )
        self._worker = worker = _Worker(process, home)
        try:
            async with asyncio.timeout(LONGEST_START):
                if await worker.read_line() == READY:
                    return
        except TimeoutError:
            pass
        except asyncio.CancelledError:  # or its greeting would be taken for the next job's result
            await self.stop()
            raise
        await self.stop()
        raise StartError(worker.output or f"the worker {worker.ending}")

    def footprint(self) -> dict[str, Any]:
        """Of a worker that has just started."""
        assert self._worker
        return footprint.measure(self._launch.python.parent.parent, self._worker.process.pid)

    async def run(self, job: Job) -> Result:
        if not job.has_state:
            return await self._run(job)
        with tempfile.TemporaryDirectory(prefix="wirearena-", ignore_cleanup_errors=True) as folder:
            try:
                pause_folder.unpack(job.files, Path(folder))
                result = await self._run(replace(job, files={}, folder=folder))
                died_on_cue = result.status == "crashed" and job.kill_after
                restarts = job.restarts and result.status in ("answered", "raised", "cancelled")
                if result.status != "paused" and not died_on_cue and not restarts:
                    return result
                if job.kill_at_pause or restarts:  # first, so that what it had not yet written is lost
                    await self.stop()
                return replace(result, files=pause_folder.pack(Path(folder)))
            except pause_folder.FolderError as error:
                return Result("harness_error", error=f"the paused trial cannot travel: {error}")

    async def _run(self, job: Job) -> Result:
        await self.start()
        started = time.perf_counter()
        result = await self._ask(job)
        return replace(result, seconds=time.perf_counter() - started)

    async def _ask(self, job: Job) -> Result:
        worker = self._worker
        assert worker
        try:
            async with asyncio.timeout(job.deadline):
                return Result.from_json(await worker.ask(job.to_json()))
        except TimeoutError:
            await self.stop()
            return Result("timed_out", error=f"no result within {job.deadline:g} s", detail=worker.output)
        except (ValueError, TypeError, ConnectionError):  # no line, half a line, or too long a one
            await self.stop()
            return Result("crashed", error=f"the worker {worker.ending}", detail=worker.output)
        except asyncio.CancelledError:  # or this job's result would be taken for the next one's
            await self.stop()
            raise

    async def stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.end()


class _Worker:
    def __init__(self, process: Process, home: tempfile.TemporaryDirectory[str]) -> None:
        self.process = process
        self._home = home
        self._tail = b""
        self._printed = 0
        self._kill_reason: str | None = None
        self._drain = asyncio.create_task(self._read_output())

    @property
    def output(self) -> str:
        return self._tail.decode(errors="replace").strip()

    @property
    def ending(self) -> str:
        code = self.process.returncode or 0
        natural = f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
        return self._kill_reason or natural

    async def ask(self, line: bytes) -> bytes:
        assert self.process.stdin
        self._tail, self._printed = b"", 0
        self.process.stdin.write(line + b"\n")
        await self.process.stdin.drain()
        return await self.read_line()

    async def read_line(self) -> bytes:
        assert self.process.stdout
        try:
            line = await self.process.stdout.readline()
        except ValueError:
            self._kill_reason = f"returned more than {LARGEST_RESULT // 2**20} MiB"
            raise
        if not line:  # let it finish exiting, so that the status is its own and not our kill's
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.process.wait(), 1)
        return line

    async def end(self) -> None:
        self._kill()
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        # A child that left the process group may hold the pipes open for ever.
        with self._home, contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2):
                await self.process.stdout.read()
                await self._drain
                await self.process.wait()

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    async def _read_output(self) -> None:
        assert self.process.stderr
        while chunk := await self.process.stderr.read(2**16):
            self._tail = (self._tail + chunk)[-_KEPT_OUTPUT:]
            self._printed += len(chunk)
            if self._printed > MOST_OUTPUT:
                self._kill_reason = f"printed more than {MOST_OUTPUT // 2**20} MiB"
                self._kill()
