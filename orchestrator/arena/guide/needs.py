"""What the user asks of a framework, and which items show that it has it."""

from dataclasses import dataclass, field
from typing import Literal

PAUSE, KILL, GUARD = "pause", "survives a kill", "guard"
CAPABILITIES = {PAUSE: "human_in_the_loop", KILL: "durable_state", GUARD: "boundary_response"}
TOGETHER = "together"  # the arena that puts capabilities in one task, and in a team


@dataclass(frozen=True)
class Needs:
    arenas: dict[str, str] = field(default_factory=dict)  # by need: an arena in which every item must pass
    loop: Literal["conversation", "short", "long"] | None = None  # None: the first that the results have
    roles: int = 1
    mechanism: str | None = None  # None: each framework's cheapest way to delegate
    volume: int = 100_000  # tasks a month
    model: str = "gpt-4.1-mini"

    @property
    def features(self) -> list[str]:
        """As framework.toml names them."""
        asked = {"pause": PAUSE in self.arenas or KILL in self.arenas, "guard": GUARD in self.arenas}
        return [feature for feature in asked if asked[feature]]

    @property
    def joint_item(self) -> str | None:
        """The item of TOGETHER that has all the capabilities at once, if there is anything to combine."""
        if len(self.features) + (self.roles > 1) < 2:
            return None
        parts = ("kill" if each == "pause" and KILL in self.arenas else each for each in self.features)
        return "-".join([TOGETHER, *parts])
