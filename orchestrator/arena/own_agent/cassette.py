"""A cassette in use: it replays, records what it is asked to, and is written only after a good run."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from arena.recordings import cassette_reader
from arena_gateway.capture import OUR_OWN, Exchange
from arena_gateway.sources import Source
from arena_gateway.sources.choice import Fallback
from arena_gateway.sources.mcp import McpSource
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Replay

Record = Literal["none", "missing", "all"]

_PROVIDERS_REFUSALS = (401, 402, 403, 408, 429)


class Cassette:
    def __init__(
        self,
        path: Path,
        record: Record,
        volatile: Sequence[str],
        live: Source | None,
        command: str,
        paced: bool = False,
    ) -> None:
        """`live` answers what is to be recorded. `command` is how the user records."""
        self.path, self.record, self.command = path, record, command
        self._existed = path.exists()
        self._volatile, self._live, self._paced = list(volatile), live, paced
        self.recorded = cassette_reader.read(path) if self._existed and record != "all" else []
        self._played: dict[int, Exchange] = {}

    @cached_property
    def replay(self) -> ReplaySource:
        return ReplaySource(Replay(self.recorded, self._volatile, self._paced), explains=self._live is None)

    @cached_property
    def source(self) -> ReplaySource | Fallback:
        return Fallback(self.replay, self._live) if self._live else self.replay

    def note(self, position: int, exchange: Exchange) -> None:
        if self._live:
            self._played[position] = exchange

    def explain(self, miss: Exchange) -> str:
        if self._live:  # nothing is missed while recording, but a request may have nowhere to go
            return miss.error or ""
        what = (
            f"Replay miss in {self.path}. {miss.error}"
            if self._existed
            else f"There is no cassette {self.path}."
        )
        return f"{what}\nTo record {'what is missing' if self._existed else 'it'}: {self.command}"

    def why_not_written(self) -> str | None:
        """A program may swallow a provider's errors, and end as if all were well."""
        played = list(self._played.values())
        answered = {each.request for each in played if each.answered}
        for each in played:
            is_refused = (
                (each.status or 0) >= 500 or each.status in _PROVIDERS_REFUSALS or each.ending == "cut"
            )
            is_new_failure = is_refused and each.first_byte is not None and self._existed
            is_unreached = each.status == 502 and each.first_byte is None and bool(each.error)
            if each.kind in OUR_OWN or ((is_new_failure or is_unreached) and each.request not in answered):
                return each.error or f"a request ended with the status {each.status}"
        return None if played else "no request was made"

    def save(self, mcp: McpSource) -> bool:
        """Keeps just what this run used. Returns whether that changed anything."""
        from arena.recordings import cassette_writer

        assert isinstance(self.source, Fallback)
        is_changed = bool(self.source.misses or mcp.relayed or self.replay.left() or mcp.unplayed())
        if is_changed:
            cassette_writer.write(self.path, [self._played[position] for position in sorted(self._played)])
        return is_changed


def explain_miss(cassette: Cassette | None, miss: Exchange) -> str:
    return cassette.explain(miss) if cassette else f"Replay miss. {miss.error}"
