"""One request to the model's routes, and the connection that awaits its reply."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.types import Receive, Send

from arena_gateway.protocols import Protocol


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
