"""What answers a program under test, with the faults to inject, and what of both was left unplayed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from arena.errors import InputError
from arena_gateway.scripted.task_script import TaskScript
from arena_gateway.sources import Source
from arena_gateway.sources.injection import Fault, FaultySource
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.replay import ReplaySource

_FAULT = re.compile(r"(?P<kind>[45]\d\d|hang|cut)(@(?P<first>[1-9]\d{0,3})(-(?P<last>[1-9]\d{0,3}))?)?")


@dataclass(frozen=True)
class Playing:
    source: FaultySource
    played: Source | TaskScript

    @classmethod
    def of(cls, played: Source | TaskScript, faults: Sequence[str] = ()) -> "Playing":
        source = MockSource(played) if isinstance(played, TaskScript) else played
        return cls(FaultySource(source, parse_faults(faults)), played)

    def left_unplayed(self) -> list[str]:
        """A sentence for each part that the program never reached."""
        found = []
        if isinstance(self.played, TaskScript) and (steps := self.played.unplayed()):
            found.append(f"The program never reached {steps} of the script's steps.")
        if isinstance(self.played, ReplaySource) and (replies := self.played.unplayed()):
            found.append(f"The program never asked for {replies} of the recorded replies.")
        if unfired := self.source.unfired():
            found.append(f"There was no request {unfired[0]}, so its fault was not injected.")
        return found


def parse_faults(texts: Sequence[str]) -> dict[int, Fault]:
    faults: dict[int, Fault] = {}
    for text in texts:
        if not (match := _FAULT.fullmatch(text)) or int(match["last"] or 9999) < int(match["first"] or 1):
            raise InputError(
                f"--fault takes a status, hang or cut, as in 429, 500@2 or cut@1-3. Not {text!r}."
            )
        first = int(match["first"] or max(faults, default=0) + 1)
        kind: Fault = (
            int(match["kind"]) if match["kind"].isdigit() else "hang" if match["kind"] == "hang" else "cut"
        )
        for number in range(first, int(match["last"] or first) + 1):
            if faults.setdefault(number, kind) != kind:
                raise InputError(f"--fault gives request {number} two faults.")
    return faults
