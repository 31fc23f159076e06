"""The least that it takes to call an MCP server's tools, over streamable HTTP with a session."""

import itertools
import json
import urllib.request
from functools import partial
from typing import Any
from urllib.error import HTTPError

from arena_worker.errors import ToolError
from arena_worker.frameworks.vanilla.wire import Pictured, Tools, events
from arena_worker.job import Job

_VERSION = "2025-11-25"


class McpClient:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._ids = itertools.count(1)
        self._session: dict[str, str] = {}
        self._connect()

    def tools(self) -> Tools:
        """The job has each tool's definition, just as the server lists it."""
        page = self._ask("tools/list")
        listed = page["tools"]
        while cursor := page.get("nextCursor"):
            page = self._ask("tools/list", cursor=cursor)
            listed += page["tools"]
        return {tool["name"]: partial(self._call, tool["name"]) for tool in listed}

    def _connect(self) -> None:
        self._session = {}
        client = {"name": "vanilla", "version": "1"}
        self._ask("initialize", protocolVersion=_VERSION, capabilities={}, clientInfo=client)
        self._post({"method": "notifications/initialized"})

    def _call(self, name: str, /, **arguments: Any) -> str:
        try:
            result = self._ask("tools/call", name=name, arguments=arguments)
        except HTTPError as error:
            if error.code != 404 or not self._job.uses("renew-session"):
                raise
            self._connect()  # the server had forgotten the session, so the call has not run
            result = self._ask("tools/call", name=name, arguments=arguments)
        holders = [block.get("resource", block) for block in result["content"]]
        text = "\n".join(holder["text"] for holder in holders if "text" in holder)
        if result.get("isError"):
            raise ToolError(text)
        if not text and "structuredContent" in result:
            return json.dumps(result["structuredContent"])
        images = [block for block in holders if block.get("type") == "image"]
        return Pictured(text, images) if images and self._job.uses("images") else text

    def _ask(self, method: str, **params: Any) -> Any:
        for message in self._post({"id": next(self._ids), "method": method, "params": params}):
            if "error" in message:
                raise ToolError(message["error"]["message"])
            if "result" in message:
                return message["result"]
        raise ToolError("the server's reply broke off")

    def _post(self, message: dict[str, Any]) -> list[Any]:
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        request = urllib.request.Request(self._job.mcp_url, body, headers | self._session)
        with urllib.request.urlopen(request, timeout=self._job.deadline) as response:
            if session := response.headers["mcp-session-id"]:
                self._session = {"mcp-session-id": session, "mcp-protocol-version": _VERSION}
            is_stream = response.headers.get_content_type() == "text/event-stream"
            return [
                json.loads(each) for each in (events(response) if is_stream else [response.read()]) if each
            ]
