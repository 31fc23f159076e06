"""What the orchestrator tells the gateway when it opens a trial."""

from typing import Any, Literal

from msgspec import Struct

from arena_gateway.conversation import Reply

DialectName = Literal["native", "final_answer", "code"]


class ProviderFault(Struct, frozen=True):
    status: int | None = None  # None: never reply
    retry_after: float | None = None


class Step(Struct, frozen=True, omit_defaults=True):
    """One of the two is set."""

    reply: Reply | None = None
    fault: ProviderFault | None = None


class ToolResult(Struct, frozen=True):
    text: str
    raises: bool = False
    when: dict[str, Any] = {}


class TrialSpec(Struct, kw_only=True):
    script: list[Step]
    dialect: DialectName = "native"
    # By name. None stands for the built-in tool of that name.
    tools: dict[str, list[ToolResult] | None] = {}
    max_calls: int
    max_attempts: int
