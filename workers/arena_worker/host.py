"""The loop inside a framework's environment: a job in, a result out, one JSON line each.

An adapter is a module with `build(job)`, which returns an agent, and `run(agent, job)`, which returns
its answer or a Pause, and may be async. After a pause, `resume(agent, job)` is called instead.
"""

import asyncio
import atexit
import errno
import importlib.util
import inspect
import json
import os
import queue
import re
import signal
import sys
import threading
import traceback
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from arena_worker import sleeps
from arena_worker.errors import Deliberate, Unsupported
from arena_worker.job import Answer, Job, Pause, Result

READY = b"ready\n"
LOOKUPS = "WIREARENA_LOOKUPS"  # where egress is watched, the file for the names that are looked up
_MOST_CAUSES = 20
_LONGEST_ERROR = 2_000
_LONGEST_TRACEBACK = 20_000
# Runs get shared, and the folders above a package say more of the machine than of the error.
_FOLDERS = re.compile(
    r'(?<=File ")[^"\n]*/(?:site-packages/|(?=arena_worker/)|lib/(?=python3[.\d]+/(?!site-)))'
)


def main(folder: Path) -> None:
    jobs_in, results_out = _take_standard_streams()
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_jobs, args=(jobs_in, lines), daemon=True).start()
    sleeps.install()
    if LOOKUPS in os.environ:
        _note_lookups(Path(os.environ[LOOKUPS]))
    adapter = _load_adapter(folder)
    results_out.write(READY)
    results_out.flush()
    # One event loop for all jobs: frameworks cache HTTP clients, which fail on a second loop.
    with asyncio.Runner() as runner:
        while True:
            job = Job.from_json(lines.get())
            with sleeps.skipping(job.skip_sleeps) as skipped:
                result = run_job(adapter, job, runner)
            if job.watch_egress:  # exporters send what they have gathered when the process ends
                atexit._run_exitfuncs()
            results_out.write(replace(result, skipped_sleeps=skipped).to_json() + b"\n")
            results_out.flush()


def run_job(adapter: ModuleType, job: Job, runner: asyncio.Runner) -> Result:
    built = False
    try:
        agent = adapter.build(job)
        built = True
        ending = (adapter.resume if job.resume else adapter.run)(agent, job)
        if inspect.iscoroutine(ending):
            ending = runner.run(ending)
    except Unsupported as error:
        return Result("unsupported", error=str(error))
    except Exception as error:
        if not built and _refuses_the_tools(error, adapter, job):
            return Result("unsupported", error=_encodable(f"it refuses these tools: {_describe(error)}"))
        ours = not built or _is_our_bug(error, adapter) or _is_the_machines(error)
        return Result(
            "harness_error" if ours else "raised",
            error=_encodable(_describe(error)),
            detail=_encodable(_FOLDERS.sub("", traceback.format_exc())[-_LONGEST_TRACEBACK:]),
        )
    return _result_of(ending)


def _result_of(ending: object) -> Result:
    if isinstance(ending, Result):
        return ending
    if isinstance(ending, Pause):
        try:
            json.dumps(ending.state)
        except (TypeError, ValueError) as error:
            return Result("harness_error", error=f"the state of a pause must be JSON: {error}")
        return Result("paused", pending=ending.pending, state=ending.state, usage=ending.usage)
    answer = ending if isinstance(ending, Answer) else Answer(ending)
    text = "" if answer.text is None else _encodable(str(answer.text))
    return Result("answered", answer=text, usage=answer.usage)


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]


def _refuses_the_tools(error: Exception, adapter: ModuleType, job: Job) -> bool:
    """Whether the framework's own code objected, and takes the same job with plain tools instead."""
    plain = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
    tools = [replace(tool, name=f"tool_{index}", parameters=plain) for index, tool in enumerate(job.tools)]
    if not tools or job.roles or _is_our_bug(error, adapter):
        return False
    try:
        adapter.build(replace(job, tools=tools))
    except Exception:
        return False
    return True


def _is_our_bug(error: Exception, adapter: ModuleType) -> bool:
    innermost = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    our_folders = (Path(__file__).parent, Path(inspect.getfile(adapter)).parent)
    return not isinstance(error, Deliberate) and innermost.parent in our_folders


def _is_the_machines(error: BaseException | None) -> bool:
    """A full disk says nothing of a framework, however that wraps the error."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            break
        is_full = getattr(error, "sqlite_errorname", "") == "SQLITE_FULL"
        if is_full or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)):
            return True
        error = error.__cause__ or error.__context__
    return False


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Frameworks print and prompt, so they get other streams than the supervisor's."""
    jobs_in, results_out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return jobs_in, results_out


def _note_lookups(path: Path) -> None:
    file = path.open("ab", buffering=0)

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0]:
            file.write(os.fsencode(arguments[0]) + b"\n")

    sys.addaudithook(note)


def _read_jobs(jobs_in: BinaryIO, lines: queue.SimpleQueue[bytes]) -> None:
    for line in jobs_in:
        lines.put(line)
    # The supervisor is gone. End now, even in the middle of a job, along with any children.
    os.killpg(0, signal.SIGKILL)


def _load_adapter(folder: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("adapter", folder / "adapter.py")
    assert spec and spec.loader
    sys.modules[spec.name] = adapter = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(adapter)
    return adapter
