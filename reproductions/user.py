"""The user of a conversation, who asks each question whatever became of the one before, and may cancel."""

import asyncio
import contextlib
import signal
import threading
import traceback
from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from provider import Provider
from scenarios import Case, Ending

BUSY_SECONDS = 2  # for which a cancelled tool goes on. A framework that waits for it then gets its result


class User:
    """A program hands `talk` or `talk_async` its function from a question to the answer."""

    present: ClassVar["User | None"] = None  # for the tools, which run in any thread

    def __init__(self, case: Case, provider: Provider) -> None:
        self.endings: list[Ending] = []
        self._questions = [case.question, *case.later]
        self._provider = provider
        self._will_cancel = case.cancels
        self._cancel: Callable[[], object] = press_ctrl_c
        self._has_left = threading.Event()

    def __enter__(self) -> "User":
        User.present = self
        return self

    def __exit__(self, *_: object) -> None:
        User.present = None
        self._has_left.set()

    def talk(self, ask: Callable[[str], str | None]) -> None:
        if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a shell's background job
            signal.signal(signal.SIGINT, signal.default_int_handler)
        for question in self._questions:
            with self._turn() as ending:
                ending.returned = ask(question)

    async def talk_async(self, ask: Callable[[str], Coroutine[Any, Any, str | None]]) -> None:
        for question in self._questions:
            with self._turn() as ending:
                task = asyncio.create_task(ask(question))
                self._cancel = partial(task.get_loop().call_soon_threadsafe, task.cancel)
                ending.returned = await task

    def see_an_effect(self) -> None:
        """Called by a tool that has had its effect, and has yet to return."""
        self.endings[-1].tool_runs += 1
        if self._will_cancel:
            self._will_cancel, self.endings[-1].was_cancelled = False, True
            self._cancel()
            self._has_left.wait(BUSY_SECONDS)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[Ending]:
        self._provider.begin_turn(len(self.endings))
        self.endings.append(ending := Ending())
        try:
            yield ending
        except Exception as error:
            ending.raised = frameworks_error(error)
        except (KeyboardInterrupt, asyncio.CancelledError) as error:
            if not ending.was_cancelled:
                raise
            ending.raised = type(error).__name__


def press_ctrl_c() -> None:
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def frameworks_error(error: Exception) -> str:
    """Raises a slip in the program again, which must not pass for the framework's error."""
    origin = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    if origin.resolve().parent == Path(__file__).resolve().parent and not isinstance(error, RuntimeError):
        raise error
    return f"{type(error).__name__}: {error}"
