"""Structured answers: JSON records, and whether they fit their schema."""

import json
import re
from typing import Any

from arena.arenas.format.json_schemas import misfit, validator_of

_FENCE = re.compile(r"```(?:json)?\s*+(.*?)```", re.DOTALL)


def read_record(answer: str) -> Any:
    """The answer's JSON, bare or in one Markdown fence. Raises ValueError."""
    fenced = _FENCE.fullmatch(answer.strip())
    try:
        return json.loads(fenced[1] if fenced else answer)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def record_problem(answer: str, schema: dict[str, Any]) -> str | None:
    try:
        record = read_record(answer)
    except ValueError:
        return "it is not JSON"
    found = misfit(record, validator_of(schema))
    return f"at {found[0]}, {found[1]}" if found else None
