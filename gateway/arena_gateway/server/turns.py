"""Which turn of a trial's conversation a request belongs to, and when its user cancels."""

import asyncio
import contextlib
from typing import Any

from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.protocols.reading import load
from arena_gateway.sources.connection import Connection
from arena_gateway.spec import TurnScript
from arena_gateway.tools.values import has_values

# A tool that is cancelled stays busy for this long. A framework that waits for it then gets its result.
_BUSY_SECONDS = 2.0


class Turns:
    def __init__(self, scripts: list[TurnScript]) -> None:
        self._scripts = scripts
        self._open = [0]  # more than one, where conversations go on at once
        self._latest: dict[int, Exchange] = {}  # of each open turn
        self._all_have_asked = asyncio.Event()
        self._closed = asyncio.Event()
        self._cue: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def begin(self, turns: list[int]) -> None:
        if not turns or not all(0 <= turn < len(self._scripts) for turn in turns):
            raise ApiError("This trial has no such turn.", status=404)
        self._give_cue(False)
        self._open, self._latest, self._all_have_asked = turns, {}, asyncio.Event()
        self._cue = asyncio.get_running_loop().create_future()

    def close(self) -> None:
        self._give_cue(False)
        self._closed.set()

    async def is_cancelled(self) -> bool:
        """Waits until the user cancels the open turn, or it is over."""
        return await asyncio.shield(self._cue)

    def of_request(self, connection: Connection) -> int:
        if len(self._open) == 1 or not (prompt := connection.prompt()):
            return self._open[0]
        for turn, latest in self._latest.items():
            if prompt.previous_reply and prompt.previous_reply == latest.reply_id:
                return turn
        said = prompt.text_of("user")
        return max(self._open, key=lambda turn: said.rfind(self._scripts[turn].input.strip()))

    def of_tool_run(self, name: str, arguments: dict[str, Any]) -> int:
        for turn, latest in self._latest.items() if len(self._open) > 1 else []:
            for call in latest.reply.calls if latest.reply else []:
                if call.name.endswith(name) and has_values(arguments, load(call.arguments) or {}):
                    return turn
        return self._open[0]

    def note(self, exchange: Exchange) -> None:
        self._latest[exchange.turn] = exchange
        if exchange.cancelled:
            self._give_cue(True)

    async def before_reply(self) -> None:
        """Holds a turn until those that run beside it have begun, so that they do overlap."""
        if len(self._latest) == len(self._open):
            self._all_have_asked.set()
        else:
            await _at_most_a_while(self._all_have_asked)
            self._all_have_asked.set()

    async def after_effect(self, turn: int, tool: str) -> None:
        if self._scripts and self._scripts[turn].cancel_during == tool and not self._cue.done():
            self._give_cue(True)
            await _at_most_a_while(self._closed)

    def _give_cue(self, is_cancelled: bool) -> None:
        if not self._cue.done():
            self._cue.set_result(is_cancelled)


async def _at_most_a_while(event: asyncio.Event) -> None:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), _BUSY_SECONDS)
