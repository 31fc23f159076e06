"""Which entries alter a tool's schema on its way to the model, or an argument on its way to the tool."""

import contextlib
import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from pydantic import BaseModel

from arena.arenas.format.tools import Tool
from arena.findings.results import ArenaResults, counted
from arena.findings.table import Row, Table
from arena.records import Score
from arena.transcript.requests import read_requests
from arena_gateway.capture import Capture
from arena_gateway.tools.values import same_json
from arena_worker.typed_tools import record_model

_DEEPEST = 12
_NO_HINTS = Exception  # pydantic refuses a schema or a value with errors of many kinds

Change = tuple[tuple[str, ...], str]  # a place in a schema, and what changes there


def fidelity_table(results: ArenaResults) -> list[Table]:
    tools = {item.id: results.arena.tools_of(item) for item in results.arena.items}
    rows = []
    for entry, scores in results.by_entry.items():
        items_with: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for score in counted(scores):
            for change in _changes(score, tools[score.item], results):
                items_with[change][score.item] = None
        for change, items in items_with.items():
            first = next(iter(items))
            rows.append(Row(entry, [change, str(len(items)), first], first))
        if counted(scores) and not items_with:
            rows.append(Row(entry, ["nothing", "0", "-"]))
    note = "A code agent's tools are prose, so only its arguments are compared."
    return [results.table("what changes on the way", ["change", "items", "first in"], rows, [note])]


def _changes(score: Score, tools: dict[str, Tool], results: ArenaResults) -> Iterator[str]:
    capture, _ = results.store.evidence(score)
    declared_name = results.trial(score).declared_name
    first = next(read_requests(capture.exchanges[:1]), None)
    for offered in first.prompt.tools if first and first.prompt else []:
        if tool := tools.get(declared_name(offered.name)):
            found = _schema_changes(
                tool.expanded_parameters, offered.parameters, offered.parameters.get("$defs", {})
            )
            ours = _changed_by_our_hints(json.dumps(tool.expanded_parameters))
            yield from (f"schema: {what}" for place, what in found if (place, what) not in ours)
    yield from _argument_changes(capture, tools, declared_name)


@lru_cache(maxsize=1024)
def _our_hints(schema: str) -> type[BaseModel]:
    with warnings.catch_warnings(action="ignore"):  # of a parameter named `json` or `schema`
        model: type[BaseModel] = record_model(json.loads(schema))
    return model


@lru_cache(maxsize=1024)
def _changed_by_our_hints(schema: str) -> set[Change]:
    """What a schema loses as the type hints that adapters give most frameworks, which is our doing."""
    try:
        hinted = _our_hints(schema).model_json_schema()
    except _NO_HINTS:
        return set()
    return set(_schema_changes(json.loads(schema), hinted, hinted.get("$defs", {})))


def _schema_changes(
    declared: Any, sent: Any, definitions: dict[str, Any], place: tuple[str, ...] = ()
) -> Iterator[Change]:
    if not isinstance(declared, dict):
        return
    sent = _plain(sent, definitions)
    if isinstance(declared.get("type"), str) and sent.get("type") != declared["type"]:
        yield place, "a type changes"
    if _allowed(declared) and not same_json(_allowed(declared), _allowed(sent)):
        yield place, "an enum changes"
    for keyword in ("default", "description"):
        if declared.get(keyword) is not None and keyword not in sent:
            yield place, f"a {keyword} is dropped"
    if len(place) > _DEEPEST:
        return
    if declared.get("items"):
        yield from _schema_changes(declared["items"], sent.get("items"), definitions, (*place, "[]"))
    if set(sent.get("required", [])) - set(declared.get("required", [])):
        yield place, "an optional parameter becomes required"
    if (
        declared.get("type") == "object"
        and not declared.get("properties")
        and place
        and sent.get("additionalProperties") is False
    ):
        yield place, "an open object is closed"
    for name, part in declared.get("properties", {}).items():
        if name in declared.get("required", []) and isinstance(part, dict):
            part = part | {"default": None}  # a signature has no place for such a default
        if name in sent.get("properties", {}):
            yield from _schema_changes(part, sent["properties"][name], definitions, (*place, name))
        else:
            yield (*place, name), "a parameter is dropped or renamed"


def _allowed(schema: dict[str, Any]) -> Any:
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _plain(schema: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    """Follows a reference, and takes off "or null", which is how our own signatures say "optional"."""
    if not isinstance(schema, dict):
        return {}
    options = [option for option in schema.get("anyOf") or [] if option != {"type": "null"}]
    merged: dict[str, Any] = options[0] | schema if len(options) == 1 else schema
    merged = {**definitions.get(str(merged.get("$ref")).rpartition("/")[2], {}), **merged}
    if isinstance(merged.get("type"), list) and len(kinds := set(merged["type"]) - {"null"}) == 1:
        return merged | {"type": kinds.pop()}
    return merged


def _argument_changes(
    capture: Capture, tools: dict[str, Tool], declared_name: Callable[[str], str]
) -> Iterator[str]:
    """A change for each run whose arguments are those of none of the model's calls, defaults aside."""
    asked = []
    for call in (call for exchange in capture.exchanges if exchange.reply for call in exchange.reply.calls):
        with contextlib.suppress(ValueError):
            asked.append((declared_name(call.name), json.loads(call.arguments)))
    for run in capture.tool_runs if asked else []:
        schema = tools[run.name].expanded_parameters
        calls = [arguments for name, arguments in asked if name == run.name]
        ran = _without_defaults(run.arguments, schema)
        candidates = chain(calls, (_through_our_hints(arguments, schema) for arguments in calls))
        if not any(same_json(ran, _without_defaults(each, schema)) for each in candidates):
            yield "argument: a value is converted, added or dropped"


def _through_our_hints(arguments: Any, schema: dict[str, Any]) -> Any:
    """What is left of arguments that fit, once they are of the types that we chose."""
    try:
        typed = _our_hints(json.dumps(schema)).model_validate_json(json.dumps(arguments), strict=True)
    except _NO_HINTS:
        return arguments
    # To drop an argument that the signature lacks is the framework's own choice.
    return arguments | typed.model_dump(mode="json", by_alias=True, exclude_unset=True)


def _without_defaults(value: Any, schema: Any) -> Any:
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [_without_defaults(member, schema.get("items") or {}) for member in value]
    if not isinstance(value, dict):
        return value
    parts = {name: schema.get("properties", {}).get(name, {}) for name in value}
    return {
        name: _without_defaults(value[name], part)
        for name, part in parts.items()
        if not (isinstance(part, dict) and same_json(value[name], part.get("default")))
    }
