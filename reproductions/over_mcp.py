"""The scenario of an MCP server's tools: what it lists and returns, and how much of that the model gets."""

from provider import Json, Reply, Request
from scenarios import ONCE, Case, Facts, Scenario, call, require, say

FREE, CLOSED = "It is free until the evening tide.", "The berth is closed for dredging."
CRANE, FENDER = "The crane beside it is out of use.", "The north fender is loose."
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mNQSFiAFTEMLQkAAmxIAc8z8pwAAAAASUVORK5CYII="


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def listing(name: str, description: str, parameter: str) -> Json:
    schema = {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]}
    return {"name": name, "description": description, "inputSchema": schema}


BERTH_STATE = listing("berth_state", "The state of a berth.", "berth")
PAY = listing("pay", "Pay an invoice.", "invoice")
PAGES: dict[str | None, Json] = {None: {"tools": [BERTH_STATE], "nextCursor": "2"}, "2": {"tools": [PAY]}}
NOTES = {"type": "resource", "resource": {"uri": "berth://notes", "mimeType": "text/plain", "text": FENDER}}
RESULTS: dict[str, Json] = {  # by the berth that is asked about
    "text": {"content": [text(FREE)]},
    "error": {"content": [text(CLOSED)], "isError": True},
    "data": {"content": [], "structuredContent": {"state": "silted"}},
    "blocks": {"content": [text(FREE), text(CRANE), NOTES]},
    "image": {"content": [text(FREE), {"type": "image", "mimeType": "image/png", "data": PNG}]},
}


def looking_up(berth: str) -> Case:
    def model(request: Request) -> Reply:
        if request.earlier:
            return say(request, "I have looked it up.")
        return call(request, "berth_state", {"berth": berth})

    return Case(ONCE, "What is the state of the berth?", ["berth_state", "pay"], model, over_mcp=True)


def heard(facts: Facts, *texts: str) -> bool:
    return all(each in str(facts.requests[-1]["history"]) for each in texts)


def has_an_image(entry: Json) -> bool:
    """As a part of its own, and so not as base64 in a text."""
    if entry.get("role") == "tool":  # Chat Completions takes only text there
        return False
    parts = entry.get("content") or entry.get("output")
    is_image = entry.get("type") in ("image_url", "input_image", "image")
    return is_image or (isinstance(parts, list) and any(map(has_an_image, parts)))


def lost_over_mcp(plain: Facts, error: Facts, data: Facts, blocks: Facts, image: Facts) -> str:
    require(all(each.ran for each in (plain, error, data, blocks, image)), "each call to reach the server")
    if not heard(plain, FREE):
        return "every result"
    arrived = {
        "page 2 of tools": PAY["description"] in str(plain.requests[0]["body"]),
        "error text": heard(error, CLOSED) or CLOSED in (error.raised or ""),
        "bare data": heard(data, "silted"),
        "later blocks": heard(blocks, FREE, CRANE, FENDER),
        "images": heard(image, FREE) and any(map(has_an_image, image.requests[-1]["history"])),
    }
    return ", ".join(word for word in arrived if not arrived[word]) or "nothing"


MCP = Scenario({f"mcp-{berth}": looking_up(berth) for berth in RESULTS}, lost_over_mcp)
