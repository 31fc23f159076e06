"""What the user asks of a framework."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Needs:
    arenas: dict[str, str] = field(default_factory=dict)  # by need: an arena in which every item must pass
    loop: Literal["short", "long"] = "short"
    roles: int = 1
    mechanism: str | None = None  # None: each framework's cheapest way to delegate
    volume: int = 100_000  # tasks a month
    model: str = "gpt-4.1-mini"
