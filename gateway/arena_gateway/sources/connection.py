"""One request to the model's routes, and the connection that awaits its reply."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from starlette.types import Receive, Send

from arena_gateway.conversation import ApiError, Prompt
from arena_gateway.protocols import Protocol, Route
from arena_gateway.redaction import Masker, credentials_in
from arena_gateway.sources.compression import decompress

LARGEST_BODY = 32 * 2**20


@dataclass(slots=True)
class Connection:
    protocol: Route
    body: bytes
    headers: Mapping[str, str]
    query: str
    receive: Receive
    send: Send
    method: str = "POST"
    path: str = ""  # less a trial's own prefix
    turn: int = 0  # of a trial's conversation
    masker: Masker = field(default_factory=Masker)  # of every secret that this exchange could hold
    has_begun: bool = False  # the reply's status has been sent

    def __post_init__(self) -> None:
        if self.protocol.CREDENTIAL_HEADERS:
            self.masker.add(credentials_in(self.headers, "", self.protocol.CREDENTIAL_HEADERS))

    def prompt(self) -> Prompt | None:
        """None for a request that is malformed, or no chat."""
        try:
            return self.protocol.parse(self.body, self.path) if isinstance(self.protocol, Protocol) else None
        except ApiError:
            return None

    async def start(self, status: int, headers: Mapping[str, str]) -> None:
        self.has_begun = True
        encoded = [(name.encode(), value.encode(errors="replace")) for name, value in headers.items()]
        await self.send({"type": "http.response.start", "status": status, "headers": encoded})

    async def write(self, chunk: bytes) -> None:
        await self.send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def finish(self, last: bytes = b"") -> None:
        """A reply that is started and never finished reaches the client as a broken connection."""
        await self.send({"type": "http.response.body", "body": last})

    async def left(self) -> None:
        await self.receive()  # with the body read, the next message is the disconnect


def read_headers(fields: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """A header that is sent twice means the same as one with both values."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in fields:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]}, {value}" if headers.get(name, value) != value else value
    return headers


async def read_body(receive: Receive, encoding: str | None = None) -> bytes:
    chunks, size, more = [], 0, True
    while more and size <= LARGEST_BODY:
        message = await receive()
        if message["type"] != "http.request":
            raise ApiError("The request was cut short.")
        chunks.append(message["body"])
        size, more = size + len(message["body"]), message.get("more_body", False)
    body = b"".join(chunks)
    if encoding and size <= LARGEST_BODY:
        body = decompress(body, encoding, LARGEST_BODY + 1)
    if len(body) > LARGEST_BODY:
        raise ApiError(f"The body is larger than {LARGEST_BODY // 2**20} MiB.", status=413)
    return body
