"""One request to the model's routes, and the connection that awaits its reply."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.types import Receive, Send

from arena_gateway.conversation import Refusal
from arena_gateway.protocols import Protocol

LARGEST_BODY = 32 * 2**20


@dataclass(slots=True)
class Client:
    protocol: Protocol
    body: bytes
    headers: Mapping[str, str]
    query: str
    receive: Receive
    send: Send

    async def start(self, status: int, headers: Mapping[str, str]) -> None:
        encoded = [(name.encode(), value.encode(errors="replace")) for name, value in headers.items()]
        await self.send({"type": "http.response.start", "status": status, "headers": encoded})

    async def write(self, chunk: bytes) -> None:
        await self.send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def finish(self, last: bytes = b"") -> None:
        """A reply that is started and never finished reaches the client as a broken connection."""
        await self.send({"type": "http.response.body", "body": last})

    async def left(self) -> None:
        await self.receive()  # with the body read, the next message is the disconnect


async def read_body(receive: Receive) -> bytes:
    chunks, size = [], 0
    while True:
        message = await receive()
        if message["type"] != "http.request":
            raise Refusal("The request was cut short.")
        chunks.append(message["body"])
        size += len(message["body"])
        if size > LARGEST_BODY:
            raise Refusal(f"The body is larger than {LARGEST_BODY // 2**20} MiB.", status=413)
        if not message.get("more_body"):
            return b"".join(chunks)
