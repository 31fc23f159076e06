"""Cancels a turn at the gateway's cue: async code by cancelling its task, and other code as Ctrl-C does."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Awaitable
from typing import Self

from arena_worker.job import Job
from arena_worker.tools import ask_gateway


class Cancel:
    def __init__(self, job: Job, is_due: bool) -> None:
        self.has_come = False
        self._job = job
        self._is_due = is_due
        self._task: asyncio.Task[object] | None = None

    def __enter__(self) -> Self:
        if self._is_due:
            signal.signal(signal.SIGUSR1, self._interrupt)  # some frameworks take SIGINT for themselves
            threading.Thread(target=self._await_cue, args=[threading.get_ident()], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_due = False

    async def following(self, run: Awaitable[object]) -> object:
        self._task = asyncio.current_task()
        return await run

    def _await_cue(self, main_thread: int) -> None:
        with contextlib.suppress(OSError, ValueError):  # the trial is over
            if ask_gateway(self._job, "cancel") is True and self._is_due:
                signal.pthread_kill(main_thread, signal.SIGUSR1)

    def _interrupt(self, *_: object) -> None:
        if not self._is_due:
            return
        self._is_due, self.has_come = False, True
        if self._task is None:
            raise KeyboardInterrupt
        self._task.get_loop().call_soon_threadsafe(self._task.cancel)
