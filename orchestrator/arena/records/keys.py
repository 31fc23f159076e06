"""What tells one trial from another."""

from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import fields


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What gets a row in a table.

    A new dimension is one more field here, whose default says how earlier trials ran. Stored keys leave
    defaults out, so a default must never change. An unknown field is refused: to ignore it would merge rows.
    """

    framework: str
    version: str = ""
    variant: str = "default"
    profile: str = "shipped"
    protocol: str = "chat"
    stream: bool = False
    tools: str = "functions"  # or "mcp"

    @property
    def entry(self) -> "Entry":
        return Entry(**{name: getattr(self, name) for name in Entry.__struct_fields__})


class TrialKey(Entry, frozen=True, kw_only=True, forbid_unknown_fields=False):
    arena: str
    item: str
    repeat: int

    @property
    def key(self) -> tuple[Any, ...]:
        return _key_fields(self)

    def departures(self) -> dict[str, Any]:
        """The fields of the key that do not have their default. A new dimension leaves these as they are."""
        return {name: value for name, default in _DEFAULTS if (value := getattr(self, name)) != default}


_key_fields = attrgetter(*TrialKey.__struct_fields__)
_DEFAULTS = [(field.name, field.default) for field in fields(TrialKey)]
