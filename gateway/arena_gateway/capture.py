"""The record of a trial. Stored runs hold these, so a field may be added, with a default, but not changed."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import Any, Literal

from msgspec import Struct

from arena_gateway.conversation import Reply, Usage

# turn: a model's turn. side: a neutral reply to a side request. fault: a scripted provider fault.
# invalid: a request that the provider would reject. capped: a request past the trial's limits.
Kind = Literal["turn", "side", "fault", "invalid", "capped"]

_KEPT_HEADERS = ("user-agent", "x-stainless-retry-count", "x-stainless-read-timeout")


class Exchange(Struct, kw_only=True, omit_defaults=True):
    protocol: str
    kind: Kind
    request: bytes
    request_headers: dict[str, str] = {}
    status: int | None = None  # None: no reply was sent
    response: bytes = b""
    response_headers: dict[str, str] = {}
    chunk_sizes: list[int] = []  # how a streamed response was cut
    reply_id: str | None = None
    role: str | None = None
    leg: int = 0
    reply: Reply | None = None  # what the model meant, before a dialect gave it a form
    usage: Usage | None = None
    started: float = 0.0  # seconds since the trial opened
    duration: float = 0.0

    @property
    def answered(self) -> bool:
        return self.kind in ("turn", "side")

    def chunks(self) -> list[bytes]:
        return [self.response[start:end] for start, end in pairwise([0, *accumulate(self.chunk_sizes)])]


class ToolRun(Struct, kw_only=True, omit_defaults=True):
    name: str
    arguments: dict[str, Any]
    result: str
    raised: bool = False
    leg: int = 0
    after: int  # how many exchanges came before it
    started: float


class Capture(Struct):
    exchanges: list[Exchange] = []
    tool_runs: list[ToolRun] = []


def kept_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """An allow-list, so that no key or cookie reaches a capture."""
    return {name: headers[name] for name in _KEPT_HEADERS if name in headers}
