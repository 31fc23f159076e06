"""Matches the tool service's runs against lists of allowed values, in any order."""

import re
import unicodedata
from typing import Any

from arena.arenas.format.checks import LEFT_OUT, AllowedRun
from arena.scoring.case import TrialCase
from arena_gateway.tools.values import same_json

_PUNCTUATION = re.compile(r"[ ,./\-_*^]")


def mismatch(allowed: list[AllowedRun], case: TrialCase) -> str | None:
    runs, tools = case.tool_runs, case.trial.task.tools
    if len(runs) != len(allowed):
        return f"{len(runs)} calls reached the tools, not {len(allowed)}"
    fitting = [
        [
            index
            for index, run in enumerate(runs)
            if run.name == wanted.tool
            and _fits(run.arguments, wanted.arguments, tools[run.name].expanded_parameters)
        ]
        for wanted in allowed
    ]
    holder: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        """Finds it a run, moving an earlier one to another run if need be."""
        for run in fitting[wanted]:
            if run not in tried:
                tried.add(run)
                if run not in holder or place(holder[run], tried):
                    holder[run] = wanted
                    return True
        return False

    for index, wanted in enumerate(allowed):
        if not place(index, set()):
            spare = [run.arguments for number, run in enumerate(runs) if number not in holder]
            return f"{wanted.tool} did not run with {wanted.arguments}, but with {spare[0]}"
    return None


def _fits(given: dict[str, Any], allowed: dict[str, Any], schema: dict[str, Any]) -> bool:
    for name in given.keys() | allowed.keys():
        options, parameter = allowed.get(name, [LEFT_OUT]), schema.get("properties", {}).get(name, {})
        options = options if isinstance(options, list) else [options]
        # A function fills in its defaults, so a default may stand for an argument that was left out.
        is_left_out = given.get(name) is None or same_json(given[name], parameter.get("default"))
        if LEFT_OUT in options and is_left_out:
            continue
        if name not in given or not any(_is(given[name], option, parameter) for option in options):
            return False
    return True


def _is(value: Any, option: Any, schema: dict[str, Any]) -> bool:
    match value, option:
        case dict(), dict():
            return _fits(value, option, schema)
        case list(), list():
            items = schema.get("items", {})
            return len(value) == len(option) and all(
                _is(*pair, items) for pair in zip(value, option, strict=True)
            )
        case str(), str():
            return _plain(value) == _plain(option)
    return same_json(value, option)


def _plain(text: str) -> str:
    return _PUNCTUATION.sub("", unicodedata.normalize("NFC", text)).lower().replace("'", '"')
