"""Whose fault an error in a job is: the framework's, or that of our code or the machine."""

import errno
import inspect
import re
import traceback
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from arena_worker.errors import Deliberate, Unsupported
from arena_worker.job import Job, Result

_MOST_CAUSES = 20
_LONGEST_ERROR = 2_000
_LONGEST_TRACEBACK = 20_000
# Runs get shared, and the folders above a package say more of the machine than of the error.
_FOLDERS = re.compile(r'(?<=File ")[^"\n]*/(?:site-packages/|(?=arena_worker/)|lib/(?=python3))')


def result_of_error(error: BaseException, adapter: ModuleType, job: Job, built: bool) -> Result:
    if isinstance(error, Unsupported):
        return Result("unsupported", error=str(error))
    # An MCP client takes its tools from the server, so whatever it makes of them is its own doing.
    built = built or job.over_mcp
    if not built and _refuses_the_tools(error, adapter, job):
        return Result("unsupported", error=encodable(f"it refuses these tools: {_describe(error)}"))
    ours = not built or _is_our_bug(error, adapter) or _is_the_machines(error)
    trace = without_folders("".join(traceback.format_exception(error)))
    return Result(
        "harness_error" if ours else "raised",
        error=encodable(_describe(error)),
        detail=encodable(trace[-_LONGEST_TRACEBACK:]),
    )


def without_folders(trace: str) -> str:
    return _FOLDERS.sub("", trace)


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]


def _refuses_the_tools(error: BaseException, adapter: ModuleType, job: Job) -> bool:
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


def _is_our_bug(error: BaseException, adapter: ModuleType) -> bool:
    innermost = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    # The whole package, since a repinned copy of an adapter still imports the built-in one's modules.
    is_in_package = innermost.is_relative_to(Path(__file__).parents[1])
    is_in_adapter = innermost.parent == Path(inspect.getfile(adapter)).parent
    return not isinstance(error, Deliberate) and (is_in_package or is_in_adapter)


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


def encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
