"""Structured answers: JSON records, and whether they fit their schema."""

import json
import re
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

_FENCE = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL)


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
    error = best_match(Draft202012Validator(schema).iter_errors(record))
    return f"at {error.json_path}, {error.message}" if error else None
