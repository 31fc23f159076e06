"""Helps a protocol to give a request its form for matching."""

from collections.abc import Callable
from itertools import groupby

from arena_gateway.protocols.reading import Json


def sort_results(holder: Json, field: str, call_answered: Callable[[Json], str]) -> None:
    """Sorts each run of results by its calls' ids, since the order in which a batch finished says nothing."""

    def call_id(part: object) -> str:
        return call_answered(part) if isinstance(part, dict) else ""

    if isinstance(parts := holder.get(field), list):
        runs = groupby(parts, lambda part: bool(call_id(part)))
        holder[field] = [part for _, run in runs for part in sorted(run, key=call_id)]
