"""The arena format as a JSON Schema, for editors."""

from typing import Any

from arena.arenas.format.model import Arena
from arena_gateway.tools import BUILT_IN


def json_schema() -> dict[str, Any]:
    """The models' own schema, widened by the short forms that they accept."""
    schema = Arena.model_json_schema()
    parts, items = schema["$defs"], schema["properties"]["items"]
    declared = parts["Tool"] | {
        "required": [],
        "anyOf": [{"required": ["name", "description"]}, {"required": ["python"]}],
    }
    parts["Tool"] = {"anyOf": [{"enum": list(BUILT_IN)}, declared]}
    schema["properties"]["items"] = {
        "anyOf": [items, {"type": "string", "description": "A .jsonl or .csv file."}]
    }
    parts["Step"]["properties"]["call"]["anyOf"].append({"$ref": "#/$defs/Call"})
    parts["Check"]["properties"]["used"]["anyOf"].append({"type": "string"})
    for part, key in (("Step", "say"), ("Result", "return")):
        parts[part]["properties"][key] = {"type": ["string", "number", "boolean", "object", "array"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
