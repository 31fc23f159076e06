"""The record of a trial. Stored runs hold these, so a field may be added, with a default, but not changed."""

from itertools import accumulate, pairwise
from typing import Any, Literal

from msgspec import Struct

from arena_gateway.conversation import Reply, Usage

# turn: a model's turn. side: a reply to a side request, such as one for a summary.
# fault: a provider's error or silence, scripted or real. invalid: a request that the provider rejects.
# capped: past the trial's limits. over_budget: past the run's. miss: not in the recording.
# broken: the gateway itself failed.
Kind = Literal["turn", "side", "fault", "invalid", "capped", "over_budget", "miss", "broken"]
OUR_OWN = ("capped", "over_budget", "miss", "broken")  # the kinds whose reply is the gateway's own words
# cut: the provider broke off. abandoned: the client left first.
Ending = Literal["complete", "cut", "abandoned"]

MCP = "mcp"  # the protocol of an exchange with a server of tools

_OF_THE_REQUEST = {
    "protocol",
    "method",
    "path",
    "query",
    "request",
    "masked",
    "request_headers",
    "role",
    "leg",
    "turn",
    "started",
}


class Exchange(Struct, kw_only=True, omit_defaults=True):
    protocol: str
    kind: Kind
    real: bool = False  # a real provider was asked, now or when this was recorded
    method: str = "POST"
    path: str = ""  # as the client sent it, less a trial's own prefix
    query: str = ""  # with any key masked
    request: bytes
    masked: list[int] = []  # the lengths of the secrets that were overwritten in the request
    request_headers: dict[str, str] = {}
    status: int | None = None  # None: no reply was sent
    response: bytes = b""
    response_headers: dict[str, str] = {}
    chunk_sizes: list[int] = []  # how a streamed response was cut
    chunk_times: list[float] = []  # when each chunk of a real one came, in seconds since the request
    ending: Ending = "complete"
    error: str | None = None  # what a real provider, the network or the replay said went wrong
    reply_id: str | None = None
    role: str | None = None
    leg: int = 0
    turn: int = 0  # of a trial's conversation
    cancelled: bool = False  # the user gave up while it waited
    reply: Reply | None = None  # what a scripted model meant, before its dialect; what a real one said
    usage: Usage | None = None
    cost: float | None = None  # US dollars, at list prices. None: not known
    started: float = 0.0  # seconds since the trial opened
    first_byte: float | None = None  # seconds since the request
    duration: float = 0.0

    @property
    def answered(self) -> bool:
        return self.kind in ("turn", "side")

    def take_reply_of(self, other: "Exchange") -> None:
        for name in set(self.__struct_fields__) - _OF_THE_REQUEST:
            setattr(self, name, getattr(other, name))

    def chunks(self) -> list[bytes]:
        return [self.response[start:end] for start, end in pairwise([0, *accumulate(self.chunk_sizes)])]


class ToolRun(Struct, kw_only=True, omit_defaults=True):
    name: str
    arguments: dict[str, Any]
    result: str
    raised: bool = False
    mcp: str | None = None  # the whole result as JSON, where it is more than a text
    leg: int = 0
    turn: int = 0
    after: int  # how many exchanges came before it
    started: float


class Capture(Struct):
    exchanges: list[Exchange] = []
    tool_runs: list[ToolRun] = []
    mcp_exchanges: list[Exchange] = []
