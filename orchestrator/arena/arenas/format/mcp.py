"""What an arena file can say of the MCP server that has its tools."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from arena.arenas.format.base import JsonObject, Part

_NEEDED = {
    "text": ["text"],
    "image": ["data", "mimeType"],
    "audio": ["data", "mimeType"],
    "resource_link": ["uri", "name"],
}


def _check_block(block: dict[str, Any]) -> dict[str, Any]:
    """A client would rightly refuse a malformed block, and get the blame."""
    kind, holder = block.get("type"), block
    if kind == "resource":
        holder = block["resource"] if isinstance(block.get("resource"), dict) else {}
        needed = ["uri", "blob" if "blob" in holder else "text"]
    elif isinstance(kind, str) and kind in _NEEDED:
        needed = _NEEDED[kind]
    else:
        raise ValueError(f"a block's `type` is one of: {', '.join(_NEEDED)}, resource")
    if missing := [key for key in needed if not isinstance(holder.get(key), str)]:
        raise ValueError(f"a block of the type {kind} needs the text `{missing[0]}`")
    return block


class McpResult(Part):
    """A tool's result, in MCP's own form."""

    content: list[Annotated[JsonObject, AfterValidator(_check_block)]] = []
    structured: JsonObject | None = Field(None, alias="structuredContent")
    is_error: bool = Field(False, alias="isError")

    @property
    def texts(self) -> list[str]:
        holders = (block.get("resource", block) for block in self.content)
        return [holder["text"] for holder in holders if "text" in holder]

    @property
    def text(self) -> str:
        return "\n".join(self.texts)


class McpServer(Part):
    page_size: int | None = Field(default=None, ge=1)  # tools in one reply to tools/list
    sessions_only: bool = False
    bare_404: bool = False
