"""The mock's requests per CPU second, validating, counting and recording, beside a plain FastAPI route.

No two bodies are alike. `next turn` bodies end in a new message, as an agent's do. In `all new` bodies every
message is new, so that all of the text must be tokenized.
"""

import asyncio
import json
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import uvloop
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from servers import Server, announce_and_serve, started

from arena.store import read_run
from arena_gateway.protocols.sse import deltas
from arena_gateway.scripted.model import NEUTRAL_TEXT
from arena_gateway.tools import BUILT_IN

CONNECTIONS, ROUNDS = 32, 4
# Name, bytes, whether streamed, requests a round, and the goal as a multiple of the floor.
CASES = [("2 KB", 2_000, False, 4_000, 2.4), ("57 KB", 57_000, False, 800, 1.4)]
CASES += [("2 KB, streamed", 2_000, True, 2_400, 4.8)]
PROSE = " ".join(Path(__file__).parent.parent.joinpath("docs", "methodology.md").read_text("utf-8").split())
MARK = "<number>"
_numbers = count(10**7)


class Message(BaseModel):
    role: str
    content: str | None = None


class ChatRequest(BaseModel):
    model: str
    messages: list[Message]
    tools: list[dict[str, Any]] = []
    stream: bool = False


def floor_app() -> FastAPI:
    """Gives the same fixed text, in as many pieces. It checks no rule, counts nothing and keeps nothing."""
    app = FastAPI()

    async def events(head: dict[str, Any]) -> AsyncIterator[str]:
        for delta in [{"role": "assistant"}, *({"content": piece} for piece in deltas(NEUTRAL_TEXT)), {}]:
            yield f"data: {json.dumps(head | {'choices': [{'index': 0, 'delta': delta}]})}\n\n"
        yield "data: [DONE]\n\n"

    @app.post("/v1/chat/completions", response_model=None)
    async def complete(request: ChatRequest) -> StreamingResponse | dict[str, Any]:
        head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": request.model}
        if request.stream:
            return StreamingResponse(events(head), media_type="text/event-stream")
        message = {"role": "assistant", "content": NEUTRAL_TEXT}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return head | {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}

    return app


def requests(size: int, stream: bool, all_new: bool) -> Iterator[bytes]:
    tools = [
        {
            "type": "function",
            "function": {"name": name, "description": spec.description, "parameters": spec.parameters},
        }
        for name, (spec, _) in BUILT_IN.items()
    ]
    length = min(size // 5, 1_400)
    messages: list[dict[str, str]] = []
    body = {"model": "gpt-4.1-mini", "messages": messages, "tools": tools, "stream": stream}
    while len(json.dumps(body)) < size - length // 2:
        start = len(messages) * length % (len(PROSE) - length)
        role = ("assistant", "user")[len(messages) % 2] if messages else "system"
        messages.append({"role": role, "content": PROSE[start : start + length]})
    for message in messages if all_new else messages[-1:]:
        message["content"] = MARK + message["content"]
    template = json.dumps(body).encode()
    head = b"POST /v1/chat/completions HTTP/1.1\r\nhost: local\r\ncontent-type: application/json\r\n"
    whole = head + b"content-length: %d\r\n\r\n" % len(template) + template
    return (whole.replace(MARK.encode(), b"%d" % number) for number in _numbers)


async def load(server: Server, source: Iterator[bytes], each: int) -> None:
    """On bare sockets, since an HTTP client would be slower than the servers, and leave them idle."""

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        for _ in range(each):
            writer.write(next(source))
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
            await (reader.readexactly(int(length)) if length else reader.readuntil(b"\r\n0\r\n\r\n"))
        writer.close()

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
    server.sent += each * CONNECTIONS


async def rates(servers: list[Server], source: Iterator[bytes], per_round: int) -> list[float]:
    before = [(server.sent, server.cpu_seconds()) for server in servers]
    for _ in range(ROUNDS):  # in turn, so that a change in the machine's load falls on both alike
        for server in servers:
            await load(server, source, per_round // CONNECTIONS)
    await asyncio.sleep(0.5)  # the gateway's last write is part of its cost
    return [
        (server.sent - sent) / (server.cpu_seconds() - cpu)
        for server, (sent, cpu) in zip(servers, before, strict=True)
    ]


async def measure(servers: list[Server]) -> None:
    await rates(servers, requests(2_000, False, False), 100)
    print(f"{'Requests per CPU second':<28}{'floor':>8}{'gateway':>9}{'ratio':>7}{'goal':>6}")
    for all_new in (False, True):
        for name, size, stream, per_round, goal in CASES:
            floor, gateway = await rates(servers, requests(size, stream, all_new), per_round)
            label = f"{name}, {'all new' if all_new else 'next turn'}"
            print(f"  {label:<26}{floor:8,.0f}{gateway:9,.0f}{gateway / floor:7.2f}{goal:6.1f}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with (
            started(__file__, "floor") as floor,
            started("-m", "arena", "serve", "--port=0", f"--out={folder}") as gateway,
        ):
            uvloop.run(measure([floor, gateway]))
        with read_run(Path(folder)) as store:
            kept = sum(exchange.answered and exchange.usage is not None for exchange in store.exchanges())
    print(f"Recorded and counted: {kept:,} of {gateway.sent:,}")
    sys.exit(kept != gateway.sent)


if __name__ == "__main__":
    announce_and_serve(floor_app()) if sys.argv[1:] == ["floor"] else main()
