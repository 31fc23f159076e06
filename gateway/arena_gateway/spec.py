"""What the orchestrator tells the gateway when it opens a trial."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena_gateway.capture import Exchange
from arena_gateway.conversation import Quirks, Reply, Tool
from arena_gateway.redaction import secrets_in

DialectName = Literal["native", "final_answer", "code"]
# expired: the server has forgotten the session, and the tool does not run. The others follow its effect:
# a JSON-RPC error, a proxy's 502, a connection that closes before any reply, or one that breaks in it.
McpFault = Literal["expired", "rpc_error", "bad_gateway", "closed", "cut"]


class ProviderFault(Struct, frozen=True):
    # None, with no kind: never reply. 200: an error in the body, or as a stream's first event.
    status: int | None = None
    retry_after: float | None = None
    # That error as the provider words it, and with the provider's status unless `status` is 200.
    kind: Literal["overflow", "no_credit"] | None = None
    cancel: bool = False  # while there is no reply, the user cancels the turn


class Fault(Struct, frozen=True):
    """What a script's step can do wrong, apart from what it says. It has one of the last three fields."""

    name: str  # as its user wrote it
    error: ProviderFault | None = None
    quirks: Quirks = Quirks()
    empty: bool = False  # the reply has no text and no calls


class Step(Struct, frozen=True, omit_defaults=True):
    """Has a reply or a fault."""

    reply: Reply | None = None
    fault: ProviderFault | None = None
    if_heard: str | None = None  # the step is skipped unless the request tells the model this
    unless_heard: str | None = None  # and this is the reverse
    unless_called: str | None = None  # it is skipped if the request shows a call to this tool


class RoleScript(Struct, frozen=True):
    name: str | None  # None: the only role
    instructions: str  # a request is this role's if it holds these
    steps: list[Step]
    has_tools: bool


class TurnScript(Struct, frozen=True):
    input: str
    steps: list[Step]
    cancel_during: str | None = None  # the user cancels once this tool has had its effect


class McpServer(Struct, frozen=True):
    tools: list[Tool]
    page_size: int | None = None
    bare_404: bool = False  # for a session that it does not know. Otherwise, as the official server's
    sessions_only: bool = False  # it predates the revision that has no sessions


class ToolResult(Struct, frozen=True):
    text: str
    raises: bool = False
    when: dict[str, Any] = {}
    once: bool = False  # another result follows it in a sequence
    mcp: str | None = None  # the whole result as JSON, where it is more than a text
    fault: McpFault | None = None


class Upstream(Struct, frozen=True):
    url: str  # ends in /v1
    key: str | None = None
    # The keys that a program's variables held, by the stand-ins that took their place. "": it held none.
    stood_for: dict[str, str] = {}

    @property
    def secrets(self) -> list[str]:
        return [*filter(None, [self.key, *self.stood_for.values()]), *secrets_in(self.url)]

    def __repr__(self) -> str:
        return "Upstream(...)"  # either field may be a secret


class Price(Struct, frozen=True):
    """US dollars for a million tokens."""

    prompt: float
    completion: float
    cached: float | None = None  # None: as other prompt tokens


class Live(Struct, frozen=True, tag="live"):
    upstream: Upstream
    prices: dict[str, Price] = {}  # the user's own, by model


class Replay(Struct, frozen=True, tag="replay"):
    exchanges: list[Exchange]
    volatile: list[str] = []  # regular expressions for request text that takes no part in matching
    paced: bool = False


class TrialSpec(Struct, kw_only=True):
    source: Live | Replay | None = None  # None: the script
    roles: Annotated[list[RoleScript], Meta(min_length=1)]
    turns: list[TurnScript] = []  # of a conversation, in place of the only role's steps
    mcp: McpServer | None = None  # None: the tools are functions
    dialect: DialectName = "native"
    tool_prefix: str = ""  # what the framework puts before a declared tool's name
    side_requests: list[str] = []  # text that marks a request which withdraws the tools only in words
    structured: bool = False  # the answer is a record
    output_tool: str | None = None  # where this tool is offered, a record is given as a call to it
    # By name. None stands for the built-in tool of that name.
    tools: dict[str, list[ToolResult] | None] = {}
    remote_tools: dict[str, str] = {}  # by name, the URL of a process that runs the user's function
    max_calls: int  # in each turn
    max_attempts: int
    max_tool_runs: int = 10_000
    lifetime: float = 3600.0  # seconds after which the gateway may forget a trial that nobody closed
