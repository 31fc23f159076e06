"""Berkeley Function Calling Leaderboard files as an arena, scored on the calls that reach the tools."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.arenas.format.checks import LEFT_OUT
from arena.arenas.format.json_schemas import check_schema, misfit, validator_of
from arena.arenas.limits import LARGEST_FILE
from arena.arenas.loading.item_files import read_json_lines
from arena.errors import InputError
from arena.importing import ItemData, Say

ANSWERS = "possible_answer"
INSTRUCTIONS = "Use the tools to do what is asked. If none fits, say so."

_TYPES = {
    **dict.fromkeys(["dict", "hashmap", "hashtable", "object"], "object"),
    **dict.fromkeys(["tuple", "list", "array", "arraylist", "queue", "stack", "set"], "array"),
    **dict.fromkeys(["float", "double", "number"], "number"),
    **dict.fromkeys(["integer", "int", "long", "short", "byte", "bigint"], "integer"),
    **dict.fromkeys(["string", "str", "char"], "string"),
    **dict.fromkeys(["boolean", "bool"], "boolean"),
}


def items_of_bfcl(source: Path, say: Say) -> Iterator[ItemData]:
    paths = sorted(source.glob("*.json")) if source.is_dir() else [source]
    if not paths:
        raise InputError(f"{source} holds no .json file.")
    if sum(path.stat().st_size for path in paths if path.is_file()) > LARGEST_FILE:
        raise InputError(f"{source} is larger than {LARGEST_FILE // 2**20} MiB. Import a part of it.")
    for path in paths:
        if "format_sensitivity" in path.name:
            say(f"Left out {path.name}: it lists the tasks of other files")
            continue
        answers = _answers(path)
        for line, task in read_json_lines(path):
            try:
                item = _item(task, answers, any_call="_relevance" in path.name)
                if "script" not in item:
                    say(f"{item['id']} needs --mode live: no right call fits its tool's own schema")
                yield item
            except _NoForm as reason:
                say(f"Left out {task.get('id', line)}: {reason}")
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                raise InputError(
                    f"{path}:{line}: not a BFCL task ({type(error).__name__}: {error})"
                ) from None


class _NoForm(Exception):
    pass


def _answers(path: Path) -> dict[str, Any] | None:
    """None for the categories in which no call is right, or any is."""
    if "relevance" in path.name:
        return None
    answers = path.parent / ANSWERS / path.name
    if path.exists() and not answers.exists():
        raise InputError(f"{path} has no expected calls: they belong in {answers}.")
    rows = read_json_lines(answers if path.exists() else path)
    try:
        return {row["id"]: row["ground_truth"] for _, row in rows}
    except (LookupError, TypeError):
        raise InputError(f"{answers}: each line needs an id and a ground_truth.") from None


def _item(task: dict[str, Any], answers: dict[str, Any] | None, any_call: bool) -> ItemData:
    if len(task["question"]) != 1 or "function" not in task:
        raise _NoForm("it has several turns, or tools that keep state")
    [messages] = task["question"]
    if any(message["role"] == "assistant" for message in messages):
        raise _NoForm("it starts from an earlier conversation")
    if answers is not None and task["id"] not in answers:
        raise _NoForm("it has no expected calls")
    system, user = (
        [each["content"] for each in messages if each["role"] == role] for role in ("system", "user")
    )
    tools = {tool["name"]: tool for tool in map(_tool, task["function"])}
    if len(tools) < len({function["name"] for function in task["function"]}):
        raise _NoForm("two of its tools have one name, once dots become underscores")
    expected = [
        (_name(name), allowed)
        for call in (answers or {}).get(task["id"], [])
        for name, allowed in call.items()
    ]
    calls: list[ItemData] = [
        {"tool": name, "arguments": _example(allowed, tools.get(name, {}).get("parameters", {}))}
        for name, allowed in expected
    ]
    check: ItemData = {
        "tool_runs_among": [{"tool": name, "arguments": allowed} for name, allowed in expected]
    }
    if any_call and tools:
        name, tool = next(iter(tools.items()))
        calls, check = [{"tool": name, "arguments": _anything(tool["parameters"])}], {"used_any": True}
    script = [{"call": calls}, {"say": "It is done."}] if calls else [{"say": "No tool fits."}]
    # Some answers name a variable where the schema wants a list. A framework would be right to refuse that.
    validators = {name: validator_of(tool["parameters"]) for name, tool in tools.items()}
    misfits = any(
        misfit(call["arguments"], validators[call["tool"]]) for call in calls if call["tool"] in tools
    )
    return {
        "id": task["id"],
        "instructions": "\n".join([INSTRUCTIONS, *system]),
        "input": "\n".join(user),
        "tools": list(tools.values()),
        **({} if misfits else {"script": script}),
        "checks": [check],
    }


def _tool(function: dict[str, Any]) -> dict[str, Any]:
    parameters = _schema(function["parameters"])
    try:
        parameters = check_schema(parameters)
    except ValueError as error:
        raise _NoForm(error) from None
    return {
        "name": _name(function["name"]),
        "description": function.get("description") or function["name"],
        "parameters": parameters,
        "results": [{"return": "Done."}],
    }


def _name(name: str) -> str:
    """Providers reject the dots in many of these."""
    return re.sub(r"[^a-zA-Z0-9_]", "_", name)[-64:]


def _schema(source: dict[str, Any]) -> dict[str, Any]:
    schema = {key: value for key, value in source.items() if key not in ("type", "optional")}
    if kind := _TYPES.get(str(source.get("type")).lower()):
        schema = {"type": kind} | schema
    if "properties" in source:
        schema["properties"] = {name: _schema(part) for name, part in source["properties"].items()}
    if "required" in source:
        schema["required"] = [name for name in source["required"] if name in source.get("properties", {})]
    if "items" in source:
        schema["items"] = _schema(source["items"])
    if kind == "array":
        schema.setdefault("items", {})
        if "enum" in schema and not any(isinstance(value, list) for value in schema["enum"]):
            schema["items"]["enum"] = schema.pop("enum")  # the choices are those of its members
    return schema


def _example(allowed: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """A right call: for each argument, the first allowed value that fits the tool's schema."""
    arguments = {}
    for name, options in allowed.items():
        options = options if isinstance(options, list) else [options]
        parameter = schema.get("properties", {}).get(name, {})
        values = [_value(option, parameter) for option in options if option != LEFT_OUT]
        is_declared = "properties" not in schema or name in schema["properties"]
        fitting = [value for value in values if is_declared and not misfit(value, validator_of(parameter))]
        if fitting or (values and LEFT_OUT not in options):
            arguments[name] = (fitting or values)[0]
        elif name in schema.get("required", []):
            arguments[name] = LEFT_OUT
    return arguments


def _anything(schema: dict[str, Any]) -> Any:
    if schema.get("enum"):
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {name: _anything(schema["properties"][name]) for name in schema.get("required", [])}
    return {"array": [], "integer": 1, "number": 1, "boolean": True}.get(schema.get("type", ""), "any")


def _value(option: Any, schema: dict[str, Any]) -> Any:
    if isinstance(option, dict):
        return _example(option, schema)
    return (
        [_value(member, schema.get("items", {})) for member in option] if isinstance(option, list) else option
    )
