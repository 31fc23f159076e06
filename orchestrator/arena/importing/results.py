"""Recorded results as those of a declared tool."""

import json
from collections import defaultdict
from typing import Any

from arena.arenas.format import tools

Recorded = tuple[dict[str, Any], dict[str, str]]  # the arguments, and `return` or `raise` with its text

_UNRECORDED = {"return": "Error: no result was recorded for these arguments."}


def with_results(declared: dict[str, Any], recorded: list[Recorded]) -> dict[str, Any]:
    """A tool that gives the recorded results, but for those to arguments that do not fit it."""
    by_arguments = defaultdict(list)
    for arguments, outcome in recorded:
        by_arguments[json.dumps(arguments, sort_keys=True)].append((arguments, outcome))
    results = []
    for runs in by_arguments.values():
        when, outcomes = runs[0][0], [outcome for _, outcome in runs]
        is_constant = all(outcome == outcomes[0] for outcome in outcomes)
        if _fits(declared | {"results": [{"when": when} | _UNRECORDED]}):
            results.append({"when": when, **(outcomes[0] if is_constant else {"sequence": outcomes})})
    # A `when` matches any call that has at least its arguments, so the fullest come first.
    return declared | {"results": [*sorted(results, key=lambda result: -len(result["when"])), _UNRECORDED]}


def _fits(tool: dict[str, Any]) -> bool:
    try:
        tools.Tool.model_validate(tool)
    except ValueError:
        return False
    return True
