"""What a worker is given and what it returns: one JSON line each."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

DUMMY_KEY = "not-a-real-key"


@dataclass(frozen=True)
class Denial:
    when: dict[str, Any]
    reason: str


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema
    needs_approval: bool = False  # the agent must pause before it runs
    denials: list[Denial] = field(default_factory=list)  # the agent's guard must refuse these calls


@dataclass(frozen=True)
class Role:
    name: str
    description: str
    instructions: str
    tools: list[str]
    delegates: list[str]  # the roles that it may hand work to


@dataclass(frozen=True)
class Turn:
    number: int  # from 0, over all of the trial's conversations
    input: str
    conversation: str
    is_cancelled: bool = False  # the gateway says when
    with_previous: bool = False  # it runs at the same time as the turn before it


@dataclass(frozen=True)
class Resume:
    state: Any  # as the pause returned it
    approved: dict[str, bool]  # by the id of each pending call
    reason: str  # for the model, where a call is not approved


@dataclass(frozen=True, kw_only=True)
class Job:
    """Holds no script, check or provider key."""

    trial_url: str
    instructions: str
    input: str
    tools: list[ToolSpec]
    model: str
    temperature: float
    max_calls: int | None  # None: leave the framework's own cap as it ships
    timeout: float  # seconds for one request to the model
    deadline: float  # seconds for the whole job
    protocol: str = "chat"
    stream: bool = False
    variant: str = "default"
    profile: str = "shipped"
    api_key: str = DUMMY_KEY
    roles: list[Role] = field(default_factory=list)  # for the delegating variants; the first one starts
    output_schema: dict[str, Any] | None = None  # for the native_output variant
    over_mcp: bool = False  # the tools are at `mcp_url`, and are no functions
    role_name: str | None = None  # set by `as_role`
    turns: list[Turn] = field(default_factory=list)  # the host makes a job of each, with its input
    conversation: str | None = None  # the name of the one that this input continues. None: it stands alone
    restarts: bool = False  # the worker is killed after the last of these turns, and others follow
    skip_sleeps: bool = True
    resume: Resume | None = None
    kill_at_pause: bool = False
    kill_after: str | None = None  # the worker dies once this tool has had its effect
    watch_egress: bool = False
    files: dict[str, str] = field(default_factory=dict)  # the folder's contents, in base64, by path
    folder: str = ""  # set by the supervisor for a job that may pause, or has turns

    @property
    def base_url(self) -> str:
        return f"{self.trial_url}/v1"

    @property
    def mcp_url(self) -> str:
        gateway, _, token = self.trial_url.rpartition("/t/")
        own = f"&tools={','.join(self.tool_names)}" if self.role_name else ""
        return f"{gateway}/mcp?trial={token}{own}"

    @property
    def hardened(self) -> bool:
        """Whether every cure is on."""
        return self.profile == "hardened"

    def uses(self, cure: str) -> bool:
        """Whether the cure with this id is on, alone or with all the others."""
        return self.hardened or self.profile == f"hardened:{cure}"

    @property
    def is_deepseek(self) -> bool:
        """Whether it is for a framework's DeepSeek client, where there is one."""
        return self.protocol == "chat" and names_deepseek(self.model)

    @property
    def tool_names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    @property
    def gated_tools(self) -> list[str]:
        return [tool.name for tool in self.tools if tool.needs_approval]

    @property
    def may_pause(self) -> bool:
        return bool(self.gated_tools)

    @property
    def has_state(self) -> bool:
        """Whether anything must outlast one run. It is then kept in `folder`."""
        return self.may_pause or self.conversation is not None

    @property
    def is_guarded(self) -> bool:
        return any(tool.denials for tool in self.tools)

    def denial(self, tool: str, arguments: dict[str, Any]) -> str | None:
        """Why the guard must refuse this call, if it must."""
        rules = (rule for spec in self.tools if spec.name == tool for rule in spec.denials)
        return next((rule.reason for rule in rules if _has_values(arguments, rule.when)), None)

    def role(self, name: str) -> Role:
        return next(role for role in self.roles if role.name == name)

    def as_role(self, role: Role) -> Self:
        """The job as one role sees it: with that role's instructions and tools."""
        tools = [tool for tool in self.tools if tool.name in role.tools]
        return replace(self, instructions=role.instructions, tools=tools, role_name=role.name)

    def to_json(self) -> bytes:
        return json.dumps(self, default=vars).encode()

    @classmethod
    def from_json(cls, line: bytes) -> Self:
        fields = json.loads(line)
        fields["tools"] = [
            ToolSpec(**tool | {"denials": [Denial(**denial) for denial in tool["denials"]]})
            for tool in fields["tools"]
        ]
        fields["roles"] = [Role(**role) for role in fields["roles"]]
        fields["turns"] = [Turn(**turn) for turn in fields["turns"]]
        fields["resume"] = fields["resume"] and Resume(**fields["resume"])
        return cls(**fields)


def names_deepseek(model: str) -> bool:
    """As DeepSeek's own API names a model. Other hosts put / or : in their names for one."""
    return re.fullmatch(r"deepseek-[\w.-]+", model) is not None


def _has_values(arguments: dict[str, Any], wanted: dict[str, Any]) -> bool:
    return all(name in arguments and _is_same(arguments[name], wanted[name]) for name in wanted)


def _is_same(one: Any, other: Any) -> bool:
    """As JSON has it, where true is not 1. The gateway has this rule too, but is not installed here."""
    if isinstance(one, dict) and isinstance(other, dict):
        return len(one) == len(other) and _has_values(one, other)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


@dataclass(frozen=True)
class ReportedUsage:
    """What a framework says of its own usage. It is kept only to be held against the wire."""

    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class PendingCall:
    id: str
    tool: str


@dataclass(frozen=True)
class Answer:
    """What an adapter returns when it has usage or a flag to report. Otherwise the text alone will do.

    A flag is the framework's own sign that the run did not end normally, such as "finish_reason=length".
    It is read from the result or the run's events, and never from a provider's raw payload.
    """

    text: object
    usage: ReportedUsage | None = None
    flag: str | None = None


@dataclass(frozen=True)
class Pause:
    """What an adapter returns when calls await approval."""

    pending: list[PendingCall]
    state: Any  # JSON: with the job's folder, all that another process gets to resume from
    usage: ReportedUsage | None = None


# The last two come from the supervisor.
Status = Literal[
    "answered", "paused", "raised", "cancelled", "unsupported", "harness_error", "crashed", "timed_out"
]


@dataclass(frozen=True)
class Result:
    status: Status
    answer: str | None = None
    error: str | None = None  # one line: the exception's type and message, or the reason
    detail: str | None = None  # a traceback, or the end of the worker's output
    usage: ReportedUsage | None = None
    pending: list[PendingCall] = field(default_factory=list)
    state: Any = None
    files: dict[str, str] = field(default_factory=dict)
    skipped_sleeps: list[float] = field(default_factory=list)  # seconds that were asked for, and not slept
    sleeps: list[float] = field(default_factory=list, compare=False)  # as asked for, and 0 if skipped
    contacts: list[str] = field(default_factory=list)  # the hosts that it tried, where egress is watched
    seconds: float = field(default=0.0, compare=False)  # set by the supervisor
    flag: str | None = None  # as an Answer has it
    turn: int = 0
    earlier: list["Result"] = field(default_factory=list)  # of the job's turns before this one

    def to_json(self) -> bytes:
        return json.dumps(self, default=vars).encode()

    @classmethod
    def from_json(cls, line: bytes) -> Self:
        return cls._of(json.loads(line))

    @classmethod
    def _of(cls, fields: Any) -> Self:
        fields["earlier"] = [cls._of(each) for each in fields.get("earlier", [])]
        if not isinstance(fields.get("flag"), str | None):
            raise TypeError("a flag must be text or null")
        fields["usage"] = fields.get("usage") and ReportedUsage(**fields["usage"])
        fields["pending"] = [PendingCall(**call) for call in fields.get("pending", [])]
        return cls(**fields)
