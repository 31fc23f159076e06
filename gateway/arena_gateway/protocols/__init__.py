"""One module per wire protocol. Each turns bytes into the types of `conversation`, and back."""

import typing

from arena_gateway.conversation import Prompt, Refusal, Reply, Usage
from arena_gateway.protocols import chat


class Protocol(typing.Protocol):
    NAME: str
    PATH: str  # below /v1

    def parse(self, body: bytes) -> Prompt:
        """Raises Refusal for a body of the wrong shape."""

    def validate(self, prompt: Prompt) -> None:
        """Raises Refusal for a well-formed request that the provider would still reject."""

    def render(self, reply: Reply, prompt: Prompt, usage: Usage) -> bytes: ...

    def render_error(self, refusal: Refusal) -> bytes: ...

    def provider_error(self, status: int) -> Refusal:
        """What the provider says when it fails with this status."""


PROTOCOLS: dict[str, Protocol] = {chat.NAME: chat}
