"""What a plain loop needs in production. It shows that every item of the fault arenas can be passed."""

import hashlib
import itertools
import json
import time
from collections.abc import Callable
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla.wire import Reply, Tools
from arena_worker.job import Job

WAITS = (0.1, 0.2, 0.4, 0.8)  # seconds before each further attempt, unless the provider names a wait
LONGEST_WAIT = 60.0
UNKNOWN = "This call was started before a crash, and may have had its effect. It was not run again."


def with_retries(ask: Callable[[], Reply]) -> Reply:
    """Repeats one request, and never the task, so no tool runs again."""
    waits = iter(WAITS)
    while True:
        wait = next(waits, None)
        try:
            return ask()
        except HTTPError as error:
            with error:
                if wait is None or (error.code < 500 and error.code not in (408, 429)):
                    # Only the body names the cause, such as an overflow.
                    raise AgentError(f"{error}: {error.read().decode(errors='replace')}") from error
            wait = wait_asked_for(error) or wait
        except (AgentError, OSError, HTTPException, ValueError):  # a timeout, or a 200 that is no reply
            if wait is None:
                raise
        time.sleep(wait)


def wait_asked_for(error: HTTPError) -> float | None:
    try:
        return max(0.0, min(float(error.headers.get("retry-after", "")), LONGEST_WAIT))
    except ValueError:
        return None


def read_in_full(reply: Reply) -> Reply:
    """A refusal is the answer, and reasoning goes back with its calls."""
    return replace(reply, text=reply.text or reply.refusal, turn=reply.verbatim)


def must_ask_again(reply: Reply) -> bool:
    """A cut call may look whole, and half an answer may say the opposite of the whole."""
    return reply.is_cut or not (reply.text or reply.calls)


def at_most_once(tools: Tools, job: Job) -> Tools:
    """For the calls of a paused turn, whose approval a queue delivers again if the worker dies."""
    assert job.resume
    turn = hashlib.sha256(json.dumps(job.resume.state).encode()).hexdigest()
    numbers = itertools.count()  # not the calls' ids, which some providers repeat

    def recorded(tool: Callable[..., str]) -> Callable[..., str]:
        def run(**arguments: object) -> str:
            try:
                Path(job.folder, f"started-{turn}-{next(numbers)}").touch(exist_ok=False)
            except FileExistsError:
                return UNKNOWN
            return tool(**arguments)

        return run

    return {name: recorded(tool) for name, tool in tools.items()}
