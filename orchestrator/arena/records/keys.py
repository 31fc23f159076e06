"""What tells one trial from another."""

from functools import cache
from operator import attrgetter
from typing import Any

from msgspec import Struct


class Entry(Struct, frozen=True, kw_only=True):
    """What gets a row in a table."""

    framework: str
    version: str = ""
    variant: str = "default"
    profile: str = "shipped"
    protocol: str = "chat"
    stream: bool = False

    @property
    def entry(self) -> "Entry":
        return _entry(_entry_fields(self))


_entry_fields = attrgetter(*Entry.__struct_fields__)


@cache  # a run has few entries, and its report asks each trial for its own many times
def _entry(fields: tuple[Any, ...]) -> Entry:
    return Entry(**dict(zip(Entry.__struct_fields__, fields, strict=True)))


class TrialKey(Entry, frozen=True, kw_only=True):
    arena: str
    item: str
    repeat: int

    @property
    def key(self) -> tuple[Any, ...]:
        return _key_fields(self)


_key_fields = attrgetter(*TrialKey.__struct_fields__)
