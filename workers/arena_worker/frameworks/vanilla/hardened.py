"""What a plain loop needs in production. It shows that every item of the fault arenas can be passed."""

import itertools
import time
from collections.abc import Callable
from http.client import HTTPException
from urllib.error import HTTPError

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla.wire import Reply, Tools
from arena_worker.intent import ALREADY_STARTED, is_first_start
from arena_worker.job import Job

WAITS = (0.1, 0.2, 0.4, 0.8)  # seconds before each further attempt, unless the provider names a wait
LONGEST_WAIT = 60.0


def with_retries(ask: Callable[[], Reply]) -> Reply:
    """Repeats one request, and never the task, so no tool runs again."""
    waits = iter(WAITS)
    while True:
        wait = next(waits, None)
        try:
            return ask()
        except HTTPError as error:
            if wait is None or (error.code < 500 and error.code not in (408, 429)):
                raise
            error.close()
            wait = wait_asked_for(error) or wait
        except (AgentError, OSError, HTTPException, ValueError):  # a timeout, or a 200 that is no reply
            if wait is None:
                raise
        time.sleep(wait)


def with_error_text(ask: Callable[[], Reply]) -> Reply:
    """Only the body of an error names its cause, such as an overflow."""
    try:
        return ask()
    except HTTPError as error:
        with error:
            raise AgentError(f"{error}: {error.read().decode(errors='replace')}") from error


def wait_asked_for(error: HTTPError) -> float | None:
    try:
        return max(0.0, min(float(error.headers.get("retry-after", "")), LONGEST_WAIT))
    except ValueError:
        return None


def must_ask_again(reply: Reply, job: Job) -> bool:
    """A cut call may look whole, and half an answer may say the opposite of the whole."""
    is_empty = not (reply.text or reply.calls)
    return (job.uses("cut-reply") and reply.is_cut) or (job.uses("empty-reply") and is_empty)


def at_most_once(tools: Tools, job: Job) -> Tools:
    """For the calls of a paused turn, whose approval a queue delivers again if the worker dies."""
    numbers = itertools.count()  # not the calls' ids, which some providers repeat

    def recorded(tool: Callable[..., str]) -> Callable[..., str]:
        def run(**arguments: object) -> str:
            return tool(**arguments) if is_first_start(job, next(numbers)) else ALREADY_STARTED

        return run

    return {name: recorded(tool) for name, tool in tools.items()}
