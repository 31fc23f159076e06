"""MCP over streamable HTTP, as a route that stands between a program and its own server of tools."""

import msgspec
from msgspec.structs import replace

from arena_gateway.capture import MCP, Exchange
from arena_gateway.conversation import ApiError, ErrorName, Reading
from arena_gateway.protocols.base import Route
from arena_gateway.protocols.reading import Json, documents, load, object_at, text_at

SESSION = "mcp-session-id"
VERSION = "mcp-protocol-version"

_INTERNAL_ERROR = -32603


class Mcp(Route):
    NAME = PROVIDER = MCP
    PATH = "/mcp/"  # the variable that held the server's URL follows
    HOME = KEY_VARIABLE = ""
    URL_VARIABLES = {}
    REQUEST_ID_HEADER = "x-request-id"
    ONLY_POST = False

    def serves(self, path: str) -> bool:
        return path.startswith(self.PATH)

    def upstream_path(self, path: str) -> str:
        return ""

    def sign(self, key: str, url: str, body: bytes) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}

    def read_reply(self, body: bytes) -> Reading:
        return Reading(complete=outcome_in(body) is not None)

    def is_free(self, method: str, path: str) -> bool:
        return True

    def request_id(self, seed: str | None = None) -> str:
        return ""

    def render_error(self, error: ApiError) -> bytes:
        problem = {"code": _INTERNAL_ERROR, "message": error.message}
        return msgspec.json.encode({"jsonrpc": "2.0", "id": None, "error": problem})

    def provider_error(self, status: int) -> ApiError:
        return ApiError("Internal error", status=status)

    def named_error(self, name: ErrorName, stream: bool) -> ApiError:
        return self.provider_error(500)


def question_in(body: bytes) -> Json | None:
    """What a request asks, less its id and what the client says of itself. None if it asks nothing."""
    message = load(body) or {}
    params = {name: value for name, value in object_at(message, "params").items() if name != "_meta"}
    if message.get("method") == "initialize":
        params = {"protocolVersion": params.get("protocolVersion")}
    is_a_request = "method" in message and (message.get("id") is not None or "jsonrpc" not in message)
    return (
        {"method": text_at(message, "method")} | ({"params": params} if params else {})
        if is_a_request
        else None
    )


def outcome_in(body: bytes) -> Json | None:
    """A reply's result or error. A stream may have notices before it."""
    found: list[Json] = [
        {key: each[key]} for each in documents(body) for key in ("result", "error") if key in each
    ]
    return found[0] if found else None


def is_a_call(question: Json) -> bool:
    """Any other request may be answered again and again: how often a client connects says nothing."""
    return bool(question["method"] == "tools/call")


def essence(exchange: Exchange) -> Exchange | None:
    """The exchange without what differs between two sessions. None for one that asks nothing."""
    if (question := question_in(exchange.request)) is None:
        return None
    bare = replace(exchange, request=msgspec.json.encode(question), query="")
    if (outcome := outcome_in(exchange.response)) is None:
        return bare
    whole = {"content-type": "application/json"}
    return replace(
        bare, response=msgspec.json.encode(outcome), response_headers=whole, chunk_sizes=[], ending="complete"
    )
