"""Tools as OpenAI's models are shown them: TypeScript-like declarations, with comments."""

import json
from typing import Any

from arena_gateway.conversation import Tool

_DEEPEST_TYPE = 12


def declare_tools(tools: list[Tool]) -> str:
    declared = "".join(map(_declare, tools))
    return f"# Tools\n\n## functions\n\nnamespace functions {{\n\n{declared}}} // namespace functions"


def _declare(tool: Tool) -> str:
    schema = tool.parameters
    definitions = schema.get("$defs") or schema.get("definitions")
    # Each definition is written out once, which also ends a recursive one.
    unused = dict(definitions) if isinstance(definitions, dict) else {}
    argument = f"_: {_type(schema, unused, 0)}" if schema.get("properties") else ""
    comments = _comment(tool.description) + _comment(schema.get("title"))
    return f"{comments}type {tool.name} = ({argument}) => any;\n\n"


def _comment(text: object) -> str:
    if not isinstance(text, str):
        return ""
    return "".join(f"// {line.strip()}\n" for line in text.splitlines() if line.strip())


def _type(schema: Any, definitions: dict[str, Any], depth: int) -> str:
    if depth > _DEEPEST_TYPE:
        return "any"
    match schema:
        case {"$ref": str(reference)}:
            return _type(definitions.pop(reference.rpartition("/")[2], None), definitions, depth + 1)
        case {"enum": list(values)}:
            return " | ".join(json.dumps(value, ensure_ascii=False) for value in values)
        case {"const": value}:
            return json.dumps(value, ensure_ascii=False)
        case {"anyOf": list(options)} | {"oneOf": list(options)} | {"allOf": list(options)}:
            return " | ".join(_type(option, definitions, depth + 1) for option in options)
        case {"type": list(names)}:
            return " | ".join(_type(option, definitions, depth + 1) for option in _by_type(schema, names))
        case {"type": "array"}:
            return _type(schema.get("items"), definitions, depth + 1) + "[]"
        case {"type": "integer"}:
            return "number"
        case {"type": "null"}:
            return "null"
        case {"properties": dict(properties)} if properties:
            return "{\n" + _fields(properties, schema.get("required"), definitions, depth) + "}"
        case {"type": str(name)}:
            return name
    return "any"


def _by_type(schema: dict[str, Any], names: list[Any]) -> list[dict[str, Any]]:
    """Gives each child schema to one type alone, so that nested unions do not multiply."""
    return [
        {**schema, "type": name} if name in ("array", "object") else {"type": name}
        for name in dict.fromkeys(name for name in names if isinstance(name, str))
    ]


def _fields(properties: dict[str, Any], required: object, definitions: dict[str, Any], depth: int) -> str:
    lines = []
    for name, schema in properties.items():
        details = schema if isinstance(schema, dict) else {}
        optional = "" if isinstance(required, list) and name in required else "?"
        default = f" // default: {details['default']}" if details.get("default") is not None else ""
        declared = f"{name}{optional}: {_type(schema, definitions, depth + 1)},{default}\n"
        lines.append(_comment(details.get("title")) + _comment(details.get("description")) + declared)
    return "".join(lines)
