"""What a worker is given and what it returns: one JSON line each."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Self

DUMMY_KEY = "not-a-real-key"


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema


@dataclass(frozen=True, kw_only=True)
class Job:
    """Holds no script, check or provider key."""

    trial_url: str
    instructions: str
    input: str
    tools: list[ToolSpec]
    model: str
    temperature: float
    max_calls: int
    timeout: float  # seconds for one request to the model
    deadline: float  # seconds for the whole job
    protocol: str = "chat"
    stream: bool = False
    variant: str = "default"
    profile: str = "shipped"
    api_key: str = DUMMY_KEY

    @property
    def base_url(self) -> str:
        return f"{self.trial_url}/v1"

    def to_json(self) -> bytes:
        return json.dumps(self, default=vars).encode()

    @classmethod
    def from_json(cls, line: bytes) -> Self:
        fields = json.loads(line)
        return cls(**fields | {"tools": [ToolSpec(**tool) for tool in fields["tools"]]})


# The last three come from the supervisor; harness_error from the host too.
Status = Literal["answered", "raised", "unsupported", "harness_error", "crashed", "timed_out"]


@dataclass(frozen=True)
class Result:
    status: Status
    answer: str | None = None
    error: str | None = None  # one line: the exception's type and message, or the reason
    detail: str | None = None  # a traceback, or the end of the worker's output

    def to_json(self) -> bytes:
        return json.dumps(self, default=vars).encode()

    @classmethod
    def from_json(cls, line: bytes) -> Self:
        return cls(**json.loads(line))
