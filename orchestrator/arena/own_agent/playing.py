"""What answers a program under test, with the faults to inject, and what of both was left unplayed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from pydantic import ValidationError

from arena.arenas.format.script import ProviderError
from arena.errors import InputError
from arena_gateway.conversation import Cut, Omission, Packing, Quirks
from arena_gateway.scripted.task_script import TaskScript
from arena_gateway.sources import Source
from arena_gateway.sources.injection import FaultySource
from arena_gateway.sources.mcp import McpSource
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Fault, ProviderFault

_PLACED = re.compile(r"(?P<name>[^@]+)(@(?P<first>[1-9]\d{0,3})(-(?P<last>[1-9]\d{0,3}))?)?")
_ERROR = re.compile(
    r"((?P<code>\d{3})|(?P<kind>\w+)(,status=(?P<status>\d{3}))?)(,retry_after=(?P<wait>\d{1,9}(\.\d+)?))?"
)
# The faults that take no figure, under the names that a script's step gives them.
NAMED_FAULTS = {
    fault.name: fault
    for fault in [
        Fault("hang", ProviderFault()),
        Fault("cut", quirks=Quirks(cut="reset")),
        *(Fault(f"cut={each}", quirks=Quirks(cut=each)) for each in get_args(Cut)),
        *(Fault(f"omit={each}", quirks=Quirks(omit=each)) for each in get_args(Omission)),
        *(Fault(f"packing={each}", quirks=Quirks(packing=each)) for each in get_args(Packing)),
        Fault("refusal", quirks=Quirks(refusal=True)),
        Fault("empty", empty=True),
    ]
}


@dataclass(frozen=True)
class Playing:
    source: FaultySource
    played: Source | TaskScript
    mcp: McpSource | None = None

    @classmethod
    def of(
        cls, played: Source | TaskScript, faults: Sequence[str] = (), mcp: McpSource | None = None
    ) -> "Playing":
        source = MockSource(played) if isinstance(played, TaskScript) else played
        return cls(FaultySource(source, parse_faults(faults)), played, mcp)

    def left_unplayed(self) -> list[str]:
        """A sentence for each part that the program never reached."""
        found = []
        if isinstance(self.played, TaskScript) and (steps := self.played.unplayed()):
            found.append(f"The program never reached {steps} of the script's steps.")
        if isinstance(self.played, ReplaySource) and (replies := self.played.unplayed()):
            found.append(f"The program never asked for {replies} of the recorded replies.")
        if self.mcp and (calls := self.mcp.unplayed()):
            found.append(f"The program never made {calls} of the recorded MCP calls.")
        unfired = self.source.unfired()
        found += [
            f"The fault {each.fault.name} was not injected at request {each.request}: {each.why_no_form}."
            for each in unfired
            if each.why_no_form
        ]
        if absent := [each.request for each in unfired if not each.why_no_form]:
            found.append(f"There was no request {absent[0]}, so its fault was not injected.")
        return found


def parse_faults(texts: Sequence[str]) -> dict[int, Fault]:
    """By the number of the request. A fault that names none takes the one after the last so far."""
    faults: dict[int, Fault] = {}
    for text in texts:
        match = _PLACED.fullmatch(text)
        fault = match and (NAMED_FAULTS.get(match["name"]) or _provider_error(match["name"]))
        if not (match and fault) or int(match["last"] or 9999) < int(match["first"] or 1):
            raise InputError(
                f"--fault takes a status, overflow, no_credit, {', '.join(NAMED_FAULTS)}, "
                f"as in 429,retry_after=2 or 500@2 or cut@1-3. Not {text!r}."
            )
        first = int(match["first"] or max(faults, default=0) + 1)
        for number in range(first, int(match["last"] or first) + 1):
            if faults.setdefault(number, fault) != fault:
                raise InputError(f"--fault gives request {number} two faults.")
    return faults


def _provider_error(name: str) -> Fault | None:
    """Reads a script's `error` from one line, in which its status or its kind comes first."""
    if not (match := _ERROR.fullmatch(name)):
        return None
    status = match["code"] or match["status"]
    fields = {"kind": match["kind"], "retry_after": match["wait"] and float(match["wait"])}
    try:
        error = ProviderError.model_validate(fields | ({"status": int(status)} if status else {}))
    except ValidationError:
        return None
    return Fault(name, error.compile())
