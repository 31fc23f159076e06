"""Which entries alter a tool's schema on its way to the model, or an argument on its way to the tool."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from arena.arena_files.tools import Tool
from arena.findings.results import ArenaResults, counted
from arena.records import Score
from arena.report.table import Table
from arena.scoring.transcript import read_requests
from arena_gateway.capture import Capture

_DEEPEST = 12


def fidelity_table(results: ArenaResults) -> list[Table]:
    tools = {item.id: results.arena.tools_of(item) for item in results.arena.items}
    rows = []
    for entry, scores in results.by_entry.items():
        items_with: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for score in counted(scores):
            for change in _changes(score, tools[score.item], results):
                items_with[change][score.item] = None
        label = results.labels[entry]
        rows += [[label, change, str(len(items)), next(iter(items))] for change, items in items_with.items()]
        rows += [[label, "nothing", "0", "-"]] * (not items_with and bool(counted(scores)))
    note = "A code agent's tools are prose, so only its arguments are compared."
    return [
        Table(
            f"{results.arena.name}: what changes on the way",
            ["framework", "change", "items", "first in"],
            rows,
            [note],
        )
    ]


def _changes(score: Score, tools: dict[str, Tool], results: ArenaResults) -> Iterator[str]:
    capture, _ = results.store.evidence(score)
    prefix = results.store.manifest.frameworks[score.framework].declaration.tool_prefix
    first = next(read_requests(capture.exchanges[:1]), None)
    for offered in first.prompt.tools if first and first.prompt else []:
        if tool := tools.get(offered.name.removeprefix(prefix)):
            yield from _schema_changes(
                tool.parameters, offered.parameters, offered.parameters.get("$defs", {}), 0
            )
    yield from _argument_changes(capture, tools, prefix)


def _schema_changes(
    declared: dict[str, Any], sent: Any, definitions: dict[str, Any], depth: int
) -> Iterator[str]:
    sent = _plain(sent, definitions)
    if isinstance(declared.get("type"), str) and sent.get("type") != declared["type"]:
        yield "schema: a type changes"
    if "enum" in declared and declared["enum"] != sent.get("enum", [sent.get("const")]):
        yield "schema: an enum changes"
    for keyword in ("default", "description"):
        if declared.get(keyword) is not None and keyword not in sent:
            yield f"schema: a {keyword} is dropped"
    if depth > _DEEPEST:
        return
    if declared.get("items"):
        yield from _schema_changes(declared["items"], sent.get("items"), definitions, depth + 1)
    if set(sent.get("required", [])) - set(declared.get("required", [])):
        yield "schema: an optional parameter becomes required"
    if (
        declared.get("type") == "object"
        and not declared.get("properties")
        and depth
        and sent.get("additionalProperties") is False
    ):
        yield "schema: an open object is closed"
    for name, part in declared.get("properties", {}).items():
        if name in declared.get("required", []):  # a signature has no place for such a default
            part = part | {"default": None}
        if name in sent.get("properties", {}):
            yield from _schema_changes(part, sent["properties"][name], definitions, depth + 1)
        else:
            yield "schema: a parameter is dropped or renamed"


def _plain(schema: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    """With a reference followed, and "or null" taken off: that is how our own signatures say "optional"."""
    if not isinstance(schema, dict):
        return {}
    options = [option for option in schema.get("anyOf") or [] if option != {"type": "null"}]
    merged: dict[str, Any] = options[0] | schema if len(options) == 1 else schema
    merged = {**definitions.get(str(merged.get("$ref")).rpartition("/")[2], {}), **merged}
    if isinstance(merged.get("type"), list) and len(kinds := set(merged["type"]) - {"null"}) == 1:
        return merged | {"type": kinds.pop()}
    return merged


def _argument_changes(capture: Capture, tools: dict[str, Tool], prefix: str) -> Iterator[str]:
    """A run that is none of the model's calls, defaults aside, was changed on the way."""
    asked = []
    for call in (call for exchange in capture.exchanges if exchange.reply for call in exchange.reply.calls):
        with contextlib.suppress(ValueError):
            asked.append((call.name.removeprefix(prefix), json.loads(call.arguments)))
    for run in capture.tool_runs if asked else []:
        schema = tools[run.name].parameters
        candidates = [_without_defaults(arguments, schema) for name, arguments in asked if name == run.name]
        if _without_defaults(run.arguments, schema) not in candidates:
            yield "argument: a value is converted, added or dropped"


def _without_defaults(value: Any, schema: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_without_defaults(member, schema.get("items") or {}) for member in value]
    if not isinstance(value, dict):
        return value
    parts = {name: schema.get("properties", {}).get(name, {}) for name in value}
    return {
        name: _without_defaults(value[name], part)
        for name, part in parts.items()
        if value[name] != part.get("default")
    }
