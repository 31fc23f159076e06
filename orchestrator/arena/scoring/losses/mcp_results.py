"""What an MCP server returned, against what the model was then sent."""

import json
import re
from collections.abc import Iterator

from arena.arenas.format.mcp import McpResult
from arena.util.text import excerpt
from arena_gateway.conversation import compact_json


def without(result: str, said: str) -> str | None:
    """What is left of `said` without the result, or None if it lacks it. The result may be quoted."""
    text = result.strip()
    once = [text, repr(text)[1:-1], *_in_json(text), *_as_data(text)]
    for form in dict.fromkeys([*once, *(twice for each in once for twice in _in_json(each))]):
        start = said.find(form)
        while start >= 0:
            end = start + len(form)
            if not (
                re.fullmatch(r"\w\w", said[start - 1 : start + 1])
                or re.fullmatch(r"\w\w", said[end - 1 : end + 1])
            ):
                return said[:start] + said[end:]
            start = said.find(form, start + 1)  # "117 units" is not "17 units"
    return None


def what_is_lost(returned: str, said: str, has_media: bool) -> str | None:
    """Data and text that come together say the same, so either will do."""
    result = McpResult.model_validate_json(returned)
    texts = [text for text in result.texts if without(text, said) is None]
    values = [value for value in _values(result.structured) if without(value, said) is None]
    if texts and (values or result.structured is None):
        return f"the text {excerpt(texts[0])} did not reach the model"
    if values and not result.texts:
        return "the structured content did not reach the model"
    for block in (block for block in result.content if "data" in block and not has_media):
        how = "reached the model only as base64 text" if block["data"] in said else "did not reach the model"
        return f"the {block['type']} {how}"
    return None


def _in_json(text: str) -> list[str]:
    return [json.dumps(text, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)]


def _as_data(text: str) -> list[str]:
    """A client may parse a text that is JSON, and write it out again."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return []
    return [compact_json(data), json.dumps(data), json.dumps(data, ensure_ascii=False), repr(data)]


def _values(data: object) -> Iterator[str]:
    """Its texts and whole numbers, which every notation writes alike."""
    if isinstance(data, dict | list):
        for member in data.values() if isinstance(data, dict) else data:
            yield from _values(member)
    elif isinstance(data, str | int) and not isinstance(data, bool):
        yield str(data)
