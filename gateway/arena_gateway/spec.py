"""What the orchestrator tells the gateway when it opens a trial."""

from typing import Any, Literal

from msgspec import Struct

from arena_gateway.conversation import Reply

DialectName = Literal["native", "final_answer", "code"]


class ProviderFault(Struct, frozen=True):
    status: int | None = None  # None: never reply
    retry_after: float | None = None


class Step(Struct, frozen=True, omit_defaults=True):
    """Has a reply or a fault."""

    reply: Reply | None = None
    fault: ProviderFault | None = None
    if_heard: str | None = None  # the step is skipped unless the request tells the model this


class RoleScript(Struct, frozen=True):
    name: str | None  # None: the only role
    instructions: str  # a request is this role's if it holds these
    steps: list[Step]
    has_tools: bool


class ToolResult(Struct, frozen=True):
    text: str
    raises: bool = False
    when: dict[str, Any] = {}


class TrialSpec(Struct, kw_only=True):
    roles: list[RoleScript]
    dialect: DialectName = "native"
    tool_prefix: str = ""  # what the framework puts before a declared tool's name
    structured: bool = False  # the answer is a record
    output_tool: str | None = None  # where this tool is offered, a record is given as a call to it
    # By name. None stands for the built-in tool of that name.
    tools: dict[str, list[ToolResult] | None] = {}
    max_calls: int
    max_attempts: int
