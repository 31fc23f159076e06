"""What providers ask of a tool: its name, and a JSON Schema, which may be malformed."""

import re
from collections.abc import Iterator
from typing import Any

TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]+")


def subschemas(root: object) -> Iterator[dict[str, Any]]:
    pending = [root]
    while pending:
        node = pending.pop()
        if not isinstance(node, dict):
            continue
        yield node
        pending.append(node.get("items"))
        for keyword in ("properties", "$defs", "definitions", "anyOf"):
            children = node.get(keyword)
            if isinstance(children, dict | list):
                pending.extend(children.values() if isinstance(children, dict) else children)


def has_type(schema: dict[str, Any], name: str) -> bool:
    kind = schema.get("type")
    return kind == name or (isinstance(kind, list) and name in kind)
