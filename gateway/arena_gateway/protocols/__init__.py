"""One package per wire protocol. Each turns bytes into the types of `conversation`, and back."""

import typing

from arena_gateway.conversation import ApiError, Completion, ErrorName, Prompt, Reading, Reasoning, Reply
from arena_gateway.protocols import chat, messages, responses
from arena_gateway.protocols.sse import Event


class Protocol(typing.Protocol):
    NAME: str
    PATH: str  # below /v1
    DEFAULT_MODEL: str
    REQUEST_ID_HEADER: str

    def parse(self, body: bytes) -> Prompt:
        """Raises ApiError for a body of the wrong shape."""

    def validate(self, prompt: Prompt) -> None:
        """Raises ApiError for a well-formed request that the provider would still reject."""

    def check_reasoning(self, prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
        """Raises ApiError where a call comes back without the reasoning that was given with it."""

    def new_reply_id(self, number: int | None = None) -> str:
        """The same for the same number, and random for none."""

    def request_id(self, seed: str | None = None) -> str:
        """The same for the same seed, and random for none."""

    def call_id(self, digest: bytes) -> str: ...

    def why_no_form(self, reply: Reply, stream: bool) -> str | None:
        """What this protocol in particular cannot send, beyond the rules in `forms`."""

    def render(self, turn: Completion) -> bytes: ...

    def stream(self, turn: Completion) -> list[Event]: ...

    def stream_error(self, prompt: Prompt, refusal: ApiError) -> list[Event]:
        """A stream that fails before the model has said anything."""

    def render_error(self, refusal: ApiError) -> bytes: ...

    def error_headers(self, status: int) -> dict[str, str]: ...

    def provider_error(self, status: int) -> ApiError:
        """What the provider says when it fails with this status."""

    def named_error(self, name: ErrorName, stream: bool) -> ApiError:
        """In the provider's words, which frameworks match on. A status of 200 puts it in the stream."""

    def read_reply(self, body: bytes) -> Reading:
        """Reads a whole reply or a stream, ours or a provider's. Never raises."""


PROTOCOLS: dict[str, Protocol] = {chat.NAME: chat, responses.NAME: responses, messages.NAME: messages}
