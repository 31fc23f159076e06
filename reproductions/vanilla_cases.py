# /// script
# requires-python = ">=3.11"
# dependencies = []
# ///
"""A plain loop on the standard library, on Chat Completions, not streamed. It repairs and retries nothing."""

import offline  # noqa: F401

# isort: split
import itertools
import json
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User

Json = dict[str, Any]


def schema(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


TEXT = {"type": "string"}
QUERY = {"type": "string", "description": "Words to look for."}
PAGES = {"type": "integer", "description": "How many pages to return.", "default": 3}
EXPRESSION = {"type": "string", "description": "For example (2 + 3) * 4."}
DRY_RUN = {"type": "boolean", "default": False, "description": "Only say what would be removed."}
SPECS = {
    "search": ("Search the gazetteer of the Varrow Islands.", schema(["query"], query=QUERY, k=PAGES)),
    "calculator": ("Evaluate an arithmetic expression.", schema(["expression"], expression=EXPRESSION)),
    "clear_logs": ("Remove the logs in a folder.", schema(["folder"], folder=TEXT, dry_run=DRY_RUN)),
    "clear_any_logs": (
        "Remove the logs in a folder.",
        schema([], folder=TEXT | {"default": "ALL"}, dry_run=DRY_RUN),
    ),
    "pay": ("Pay an invoice.", schema(["invoice"], invoice=TEXT)),
    **{name: help_desk.declared(each) for name, each in help_desk.TOOLS.items()},
}


def search(query: str, k: int = 3) -> str:
    return ran("search", query=query, k=k)


def calculator(expression: str) -> str:
    return ran("calculator", expression=expression)


def clear_logs(folder: str, dry_run: bool = False) -> str:
    return ran("clear_logs", folder=folder, dry_run=dry_run)


def clear_any_logs(folder: str = "ALL", dry_run: bool = False) -> str:
    return ran("clear_any_logs", folder=folder, dry_run=dry_run)


def pay(invoice: str) -> str:
    return ran("pay", invoice=invoice)


TOOLS = {
    "search": search,
    "calculator": calculator,
    "clear_logs": clear_logs,
    "clear_any_logs": clear_any_logs,
    "pay": pay,
    **help_desk.TOOLS,
}


def specs(case: Case, schema_key: str = "parameters") -> list[Json]:
    return [{"name": name, "description": SPECS[name][0], schema_key: SPECS[name][1]} for name in case.tools]


def post(path: str, body: Json) -> Any:
    url = f"{os.environ['OPENAI_BASE_URL']}/{path}"  # the stand-in serves all three protocols there
    return urlopen(Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"}))


def use(name: str, arguments: str) -> str:
    try:
        return TOOLS[name](**json.loads(arguments))
    except (ValueError, TypeError) as error:
        return f"Error: {error}"


class McpClient:
    """For a server that answers in JSON, and keeps no session."""

    def __init__(self, url: str) -> None:
        self.url, self.ids = url, itertools.count(1)
        client = {"name": "vanilla", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: Any) -> bytes:
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        with urlopen(Request(self.url, json.dumps({"jsonrpc": "2.0", **message}).encode(), headers)) as reply:
            return reply.read()

    def ask(self, method: str, **params: Any) -> Json:
        return json.loads(self.send(id=next(self.ids), method=method, params=params))["result"]

    def specs(self) -> list[Json]:
        pages = [self.ask("tools/list")]
        while cursor := pages[-1].get("nextCursor"):
            pages.append(self.ask("tools/list", cursor=cursor))
        return [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}
            for page in pages
            for tool in page["tools"]
        ]

    def use(self, name: str, arguments: str) -> str:
        result = self.ask("tools/call", name=name, arguments=json.loads(arguments))
        holders = [block.get("resource", block) for block in result["content"]]
        text = "\n".join(holder["text"] for holder in holders if "text" in holder)
        return (
            f"Error: {text}" if result.get("isError") else text or json.dumps(result.get("structuredContent"))
        )


def joined(lines: Iterable[bytes]) -> Json:
    """The choice that a stream's chunks add up to."""
    content, calls, reason = "", [], None
    for line in lines:
        if line.startswith(b"data: {"):
            [choice] = json.loads(line.removeprefix(b"data: "))["choices"]
            content += choice["delta"].get("content") or ""
            reason = choice["finish_reason"]
            for part in choice["delta"].get("tool_calls", []):
                if "id" in part:
                    calls.append({key: part[key] for key in ("id", "type", "function")})
                else:
                    calls[part["index"]]["function"]["arguments"] += part["function"]["arguments"]
    return {"message": {"content": content or None, "tool_calls": calls}, "finish_reason": reason}


def results(calls: list[Json], use: Callable[[str, str], str] = use) -> list[Json]:
    return [
        {"role": "tool", "tool_call_id": call["id"], "content": use(**call["function"])} for call in calls
    ]


def loop(
    case: Case, messages: list[Json], needs_approval: bool = False, server: McpClient | None = None
) -> Result:
    tools = [{"type": "function", "function": spec} for spec in (server.specs() if server else specs(case))]
    while True:
        body = {"model": "gpt-4.1-mini", "messages": messages, "tools": tools, "stream": case.stream}
        with post("chat/completions", body) as response:
            choice = joined(response) if case.stream else json.load(response)["choices"][0]
        content, calls = choice["message"]["content"], choice["message"].get("tool_calls")
        if not calls and not content:
            raise RuntimeError("the model sent an empty reply")
        if not calls:
            reason = choice["finish_reason"]
            return Result(content, None if reason == "stop" else f"finish_reason={reason}")
        messages.append({"role": "assistant", "content": content, "tool_calls": calls})
        if needs_approval:
            Path("messages.json").write_text(json.dumps(messages))
            end_process()
        messages += results(calls, server.use if server else use)


def opening(case: Case) -> list[Json]:
    return [{"role": "system", "content": case.instructions}, {"role": "user", "content": case.question}]


def run(case: Case) -> Result:
    return loop(case, opening(case))


def pause(case: Case) -> Result:
    return loop(case, opening(case), needs_approval=True)


def approve(case: Case) -> Result:
    messages = json.loads(Path("messages.json").read_text())
    return loop(case, messages + results(messages[-1]["tool_calls"]), needs_approval=True)


def over_mcp(case: Case, url: str) -> Result:
    return loop(case, opening(case), server=McpClient(url))


def chat_with(finish_turn: Callable[[Case, list[Json]], str | None], case: Case, user: User) -> None:
    """`finish_turn` adds the turn's calls and results to the messages, and gives its answer."""
    history: list[Json] = []

    def answer(question: str) -> str | None:
        messages = [*history, {"role": "user", "content": question}]
        text = finish_turn(case, messages)
        history[:] = [*messages, {"role": "assistant", "content": text}]
        return text

    user.talk(answer)


def on_chat(case: Case, messages: list[Json]) -> str | None:
    if messages[0]["role"] != "system":
        messages.insert(0, {"role": "system", "content": case.instructions})
    return loop(case, messages).returned


# A framework's tokens are compared with this loop's on the same protocol.


def on_responses(case: Case, items: list[Json]) -> str:
    tools = [{"type": "function", "strict": False, **spec} for spec in specs(case)]
    while True:
        body = {"model": "gpt-4.1-mini", "instructions": case.instructions, "input": items, "tools": tools}
        with post("responses", body) as response:
            [item] = json.load(response)["output"]
        if item["type"] == "message":
            return item["content"][0]["text"]
        output = use(item["name"], item["arguments"])
        items += [item, {"type": "function_call_output", "call_id": item["call_id"], "output": output}]


def on_messages(case: Case, messages: list[Json]) -> str:
    body = {"model": "claude-sonnet-4-5", "max_tokens": 1024, "system": case.instructions}
    while True:
        with post(
            "messages", body | {"messages": messages, "tools": specs(case, "input_schema")}
        ) as response:
            [block] = json.load(response)["content"]
        if block["type"] == "text":
            return block["text"]
        output = use(block["name"], json.dumps(block["input"]))
        result = {"type": "tool_result", "tool_use_id": block["id"], "content": output}
        messages += [{"role": "assistant", "content": [block]}, {"role": "user", "content": [result]}]


if __name__ == "__main__":
    chat = partial(chat_with, on_chat)
    others = {"responses": partial(chat_with, on_responses), "messages": partial(chat_with, on_messages)}
    Program(run, chat, over_mcp, approval=(pause, approve), other_protocols=others).main()
