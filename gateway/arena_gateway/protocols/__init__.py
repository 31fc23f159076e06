"""One package per wire protocol. Each turns bytes into the types of `conversation`, and back."""

import typing

from arena_gateway.conversation import Prompt, Reading, Refusal, Reply, Turn
from arena_gateway.protocols import chat, messages, responses
from arena_gateway.protocols.sse import Event


class Protocol(typing.Protocol):
    NAME: str
    PATH: str  # below /v1
    DEFAULT_MODEL: str

    def parse(self, body: bytes) -> Prompt:
        """Raises Refusal for a body of the wrong shape."""

    def validate(self, prompt: Prompt) -> None:
        """Raises Refusal for a well-formed request that the provider would still reject."""

    def new_reply_id(self) -> str: ...

    def call_id(self, digest: bytes) -> str: ...

    def can_carry(self, reply: Reply) -> bool:
        """Whether the protocol has a form for this reply. One that has none must not be scored."""

    def render(self, turn: Turn) -> bytes: ...

    def stream(self, turn: Turn) -> list[Event]: ...

    def render_error(self, refusal: Refusal) -> bytes: ...

    def error_headers(self, status: int) -> dict[str, str]: ...

    def provider_error(self, status: int) -> Refusal:
        """What the provider says when it fails with this status."""

    def read_reply(self, body: bytes) -> Reading:
        """Reads a whole reply or a stream, ours or a provider's. Never raises."""


PROTOCOLS: dict[str, Protocol] = {chat.NAME: chat, responses.NAME: responses, messages.NAME: messages}
