"""The gateway's MCP server, as the official client sees it in both revisions."""

import asyncio
import contextlib
import json
import socket
import threading

import httpx2
import mcp
import msgspec
import pytest
import uvicorn

from arena_gateway.capture import Capture
from arena_gateway.conversation import Tool
from arena_gateway.server.app import Gateway
from arena_gateway.spec import McpServer, RoleScript, ToolResult, TrialSpec

SCHEMA = {
    "type": "object",
    "properties": {"next": {"$ref": "#/$defs/A"}},
    "$defs": {"A": {"items": {"$ref": "#/$defs/A"}}},
}
TOOLS = [Tool(name, f"Does {name}.", SCHEMA) for name in "abc"]
both_revisions = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture(scope="module")
def served():
    server = uvicorn.Server(
        uvicorn.Config(Gateway("secret"), log_config=None, log_level="critical", ws="none")
    )
    listener = socket.create_server(("127.0.0.1", 0))
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    base = f"http://127.0.0.1:{listener.getsockname()[1]}"

    @contextlib.contextmanager
    def trial(*results, **options):
        """Yields the URL, and a capture that is filled in at the end."""
        spec = TrialSpec(
            roles=[RoleScript(None, "", [], True)],
            tools={tool.name: list(results) for tool in TOOLS},
            mcp=McpServer(TOOLS, **options),
            max_calls=2,
            max_attempts=2,
        )
        with httpx2.Client(base_url=f"{base}/control", headers={"authorization": "Bearer secret"}) as control:
            token, capture = control.post("/trials", content=msgspec.msgpack.encode(spec)).text, Capture()
            yield f"{base}/mcp?trial={token}", capture
            closed = msgspec.msgpack.decode(control.delete(f"/trials/{token}").content, type=Capture)
            capture.tool_runs, capture.mcp_exchanges = closed.tool_runs, closed.mcp_exchanges

    yield trial
    server.should_exit = True
    thread.join()


def with_client(url, mode, use):
    async def connected():
        async with asyncio.timeout(60), mcp.Client(url, mode=mode) as client:
            return await use(client)

    return asyncio.run(connected())


def methods(capture):
    return [json.loads(each.request)["method"] for each in capture.mcp_exchanges if each.method == "POST"]


@both_revisions
def test_tools_are_listed_by_pages_as_written(served, mode):
    async def pages(client):
        first = await client.list_tools()
        return first, await client.list_tools(cursor=first.next_cursor)

    with served(page_size=2) as (url, capture):
        first, second = with_client(url, mode, pages)
    assert [[tool.name for tool in page.tools] for page in (first, second)] == [["a", "b"], ["c"]]
    assert (second.next_cursor, second.tools[0].input_schema) == (None, SCHEMA)
    assert methods(capture)[0] == {"auto": "server/discover", "legacy": "initialize"}[mode]
    assert ("initialize" in methods(capture)) == (mode == "legacy")


def test_a_client_falls_back_where_the_server_has_only_sessions(served):
    with served(sessions_only=True) as (url, capture):
        assert len(with_client(url, "auto", lambda client: client.list_tools()).tools) == 3
    assert methods(capture)[:2] == ["server/discover", "initialize"]


@both_revisions
def test_results_arrive_and_the_runs_are_seen(served, mode):
    whole = {
        "content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}],
        "structuredContent": {"n": 1},
    }
    results = (
        ToolResult("17", once=True),
        ToolResult("No.", True, once=True),
        ToolResult("", mcp=json.dumps(whole)),
    )

    async def calls(client):
        return [await client.call_tool("a", {"next": [n]}) for n in range(3)]

    with served(*results) as (url, capture):
        text, error, rich = with_client(url, mode, calls)
    assert (text.content[0].text, text.is_error, error.is_error) == ("17", False, True)
    assert (rich.content[0].data, rich.structured_content) == ("AAAA", {"n": 1})
    assert [run.arguments for run in capture.tool_runs] == [{"next": [n]} for n in range(3)]
    assert url.partition("trial=")[2].encode() not in msgspec.json.encode(capture)


@pytest.mark.parametrize(
    ("fault", "mode", "runs"),
    [
        *(
            (fault, mode, 1)
            for fault in ("rpc_error", "bad_gateway", "closed", "cut")
            for mode in ("auto", "legacy")
        ),
        ("expired", "legacy", 0),
    ],
)
def test_a_fault_fails_the_call_and_all_but_an_expired_session_follow_the_effect(served, fault, mode, runs):
    with (
        served(ToolResult("17", fault=fault)) as (url, capture),
        pytest.raises((mcp.MCPError, ExceptionGroup)),
    ):
        with_client(url, mode, lambda client: client.call_tool("a", {}))
    assert len(capture.tool_runs) == runs


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[]", 400),
        (b"\xff", 400),
        (b'{"method": "tools/list", "id": 1}', 400),
        (b'{"id": {}}', 400),
    ],
)
def test_a_bad_request_gets_an_error_of_the_protocol(served, body, status):
    with served() as (url, _):
        reply = httpx2.post(url, content=body)
    assert (reply.status_code, "message" in reply.json()["error"]) == (status, True)


def test_a_roles_url_serves_only_its_tools_and_no_token_serves_none(served):
    with served() as (url, _):
        assert [
            tool.name for tool in with_client(f"{url}&tools=b", "auto", lambda c: c.list_tools()).tools
        ] == ["b"]
        assert httpx2.post(url.partition("?")[0], content=b"{}").status_code == 404
