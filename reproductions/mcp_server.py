"""Serves the tools of over_mcp.py on loopback, over streamable HTTP, with the official `mcp` package."""

import asyncio
import json
import logging
import socket
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from typing import Any

from over_mcp import PAGES, RESULTS
from provider import Json

Answer = Callable[[Json], Json]  # from a request's parameters to its result


def serve(note_run: Callable[[str, Json], None]) -> str:
    """Starts the server, for the rest of the process, and gives its URL."""

    def list_tools(params: Json) -> Json:
        return PAGES[params.get("cursor")]

    def call_tool(params: Json) -> Json:
        note_run(params["name"], params["arguments"])
        return RESULTS[params["arguments"]["berth"]]

    start = start_official if find_spec("mcp") else start_plain
    return f"http://127.0.0.1:{start(list_tools, call_tool)}/mcp"


def start_official(list_tools: Answer, call_tool: Answer) -> int:
    import uvicorn
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    async def on_list_tools(_: object, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate(list_tools(params.model_dump() if params else {}))

    async def on_call_tool(_: object, params: Any) -> types.CallToolResult:
        return types.CallToolResult.model_validate(call_tool(params.model_dump()))

    if hasattr(Server, "call_tool"):  # before version 2, handlers are given to decorators
        server = Server("harbour")

        @server.list_tools()
        async def listed(request: types.ListToolsRequest) -> types.ListToolsResult:
            return await on_list_tools(None, request and request.params)

        @server.call_tool()
        async def called(name: str, arguments: Json) -> types.CallToolResult:
            return await on_call_tool(None, types.CallToolRequestParams(name=name, arguments=arguments))
    else:
        server = Server("harbour", on_list_tools=on_list_tools, on_call_tool=on_call_tool)

    # Version 1 logs a traceback whenever a client ends its session.
    logging.getLogger("mcp.server.streamable_http").setLevel(logging.CRITICAL)
    sessions, listener = StreamableHTTPSessionManager(server), socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config(
        sessions.handle_request, interface="asgi3", lifespan="off", ws="none", log_config=None
    )

    async def run() -> None:
        async with sessions.run():
            await uvicorn.Server(config).serve([listener])

    threading.Thread(target=asyncio.run, args=[run()], daemon=True).start()
    return listener.getsockname()[1]


def start_plain(list_tools: Answer, call_tool: Answer) -> int:
    """For the plain loop, which installs no package."""

    def initialize(params: Json) -> Json:
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "harbour", "version": "1"}}
        return about | {"protocolVersion": params["protocolVersion"]}

    methods = {"initialize": initialize, "tools/list": list_tools, "tools/call": call_tool}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200 if "id" in message else 202)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            if "id" in message:
                result = methods[message["method"]](message["params"])
                reply = {"jsonrpc": "2.0", "id": message["id"], "result": result}
                self.wfile.write(json.dumps(reply).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
