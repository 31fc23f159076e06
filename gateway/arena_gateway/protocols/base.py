"""What a protocol has to provide. Shared code knows a protocol through these two classes alone."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from arena_gateway import redaction
from arena_gateway.conversation import (
    ApiError,
    Completion,
    ErrorName,
    Message,
    Prompt,
    Reading,
    Reasoning,
    Reply,
)
from arena_gateway.protocols import sse
from arena_gateway.protocols.reading import Json, load, text_at


class Frame(typing.Protocol):
    """One chunk of a stream."""

    def encode(self) -> bytes: ...


class TokenRule(typing.Protocol):
    """Estimates what a provider bills. A prompt's total holds its tools, its format and each message."""

    def text_tokens(self, text: str) -> int: ...

    def prompt_tokens(self, prompt: Prompt) -> int: ...

    def tools_tokens(self, prompt: Prompt) -> int: ...

    def format_tokens(self, prompt: Prompt) -> int: ...

    def reply_tokens(self, reply: Reply) -> int: ...


class Route(ABC):
    """All that it takes to relay, record, replay and bill a request, be it a chat or not.

    A `path` is as the client sent it, less a trial's own prefix.
    """

    NAME: str
    PATH: str  # below /v1
    PROVIDER: str  # as --upstream names it
    HOME: str  # the address of the provider whose protocol it is
    KEY_VARIABLE: str  # from which its clients read their key
    URL_VARIABLES: Mapping[str, str]  # that point a client at the gateway, and what each adds to its URL
    CLIENT_SETTINGS: Mapping[str, str] = {}  # further variables, which keep a client from going elsewhere
    CREDENTIAL_HEADERS: Sequence[str] = ()  # that hold a secret, beside the usual ones in `redaction`
    REQUEST_ID_HEADER: str
    STREAM_TYPE = sse.CONTENT_TYPE
    STREAMED_FIELDS: Sequence[str] = ()  # patterns for the names of the texts that a stream sends in pieces
    ONLY_POST = True
    USAGE_FLAVOR = "default"  # genai-prices' name for this form of usage, among those of its provider

    # The request

    def serves(self, path: str) -> bool:
        """Clients disagree on whether a base URL ends in /v1, so it may be left out."""
        return path.removeprefix("/v1") == self.PATH

    def is_for(self, headers: Mapping[str, str]) -> bool:
        """Whether the request is this provider's, where several have the same path."""
        return True

    def provider_of(self, path: str) -> str:
        return self.PROVIDER

    def is_near(self, path: str) -> bool:
        """Whether a client of this protocol is likely to have asked for this path, which is not served."""
        return f"/v1{self.PATH}" in path

    def upstream_path(self, path: str) -> str:
        """What is added to a provider's base URL."""
        return self.PATH

    @abstractmethod
    def sign(self, key: str, url: str, body: bytes) -> dict[str, str]:
        """The headers that give the provider a key."""

    def model_of(self, body: bytes, path: str) -> str:
        return text_at(load(body) or {}, "model")

    def text_for_matching(self, body: bytes, method: str, path: str, query: str) -> bytes:
        """The body, with whatever else of the request decides its reply."""
        return body

    def form_for_matching(self, request: Json, path: str) -> Json:
        """The request with all that its URL says, and in a fixed order where the order says nothing."""
        return request

    def is_the_models(self, part: Json) -> bool:
        """Whether a member of one of a request's lists repeats an earlier reply."""
        return part.get("role") == "assistant"

    # The reply

    @abstractmethod
    def read_reply(self, body: bytes) -> Reading:
        """Reads a whole reply or a stream, ours or a provider's. Never raises."""

    def mock_reply(self, body: bytes, method: str, path: str) -> Json | None:
        """What the mock answers on a route that has no script. None: nothing. May raise ApiError."""
        return None

    def is_answer(self, reading: Reading, body: bytes) -> bool:
        """Whether a reply with the status 200 and no error delivers all that was asked for."""
        return reading.complete

    def is_stream(self, content_type: str) -> bool:
        return content_type.startswith(self.STREAM_TYPE.partition(";")[0])

    def mask_stream(self, stream: bytes, masker: redaction.Masker) -> bytes:
        """Masks a secret that is spelled out over several frames, which a replay would put together."""
        return masker.mask_pieces(stream, self.STREAMED_FIELDS)

    # Usage

    def is_free(self, method: str, path: str) -> bool:
        """Whether the provider bills nothing for it, whatever usage its reply may show."""
        return False

    def usage_readers(self, upstream_url: str | None) -> Sequence[str | None]:
        """The addresses of the providers whose way of reporting usage may apply, the likeliest first."""
        return [self.HOME]

    def complete_counts(self, counts: dict[str, int], usage: Json) -> dict[str, int]:
        """Adds to what genai-prices read from `usage` whatever it does not know to look for."""
        return counts

    def hides_tokens(self, model: str) -> bool:
        """Whether the model is billed for tokens that only its reported usage shows."""
        return False

    # Errors

    @abstractmethod
    def request_id(self, seed: str | None = None) -> str:
        """The same for the same seed, and random for none."""

    @abstractmethod
    def render_error(self, error: ApiError) -> bytes: ...

    def error_headers(self, status: int) -> dict[str, str]:
        return {}

    @abstractmethod
    def provider_error(self, status: int) -> ApiError:
        """What the provider says when it fails with this status."""

    @abstractmethod
    def named_error(self, name: ErrorName, stream: bool) -> ApiError:
        """In the provider's words, which frameworks match on. A status of 200 puts it in the stream."""


class Protocol(Route):
    """A route that carries a chat, which can be scripted and scored."""

    DEFAULT_MODEL: str
    CONVERSATION_FIELDS: frozenset[str]  # of a request. The others are its settings
    REASONS_ONLY_IF_ASKED = False  # a model reasons only where the request turns that on
    tokens: TokenRule

    # The request

    @abstractmethod
    def parse(self, body: bytes, path: str = "") -> Prompt:
        """Raises ApiError for a body of the wrong shape."""

    @abstractmethod
    def validate(self, prompt: Prompt) -> None:
        """Raises ApiError for a well-formed request that the provider would still reject."""

    @abstractmethod
    def check_reasoning(self, prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
        """Raises ApiError where a call comes back without the reasoning that was given with it."""

    def takes_temperature(self, headers: Mapping[str, str]) -> bool:
        """Whether the version of the API that these headers ask for has a temperature."""
        return True

    # The reply

    def is_answer(self, reading: Reading, body: bytes) -> bool:
        return reading.complete and reading.reply is not None

    @abstractmethod
    def new_reply_id(self, number: int | None = None) -> str:
        """The same for the same number, and random for none."""

    @abstractmethod
    def call_id(self, digest: bytes) -> str: ...

    @abstractmethod
    def why_no_form(self, reply: Reply, stream: bool) -> str | None:
        """What this protocol in particular cannot send, beyond the rules in `scripted.sendable`."""

    def marks_a_refusal(self, prompt: Prompt) -> bool:
        """Whether a refusal of this request has a form of its own. If not, it is an ordinary text."""
        return True

    @abstractmethod
    def render(self, turn: Completion) -> bytes: ...

    @abstractmethod
    def stream(self, turn: Completion) -> Sequence[Frame]: ...

    @abstractmethod
    def stream_error(self, prompt: Prompt, error: ApiError) -> Sequence[Frame]:
        """A stream that fails before the model has said anything."""

    def without_usage(self, body: bytes) -> list[bytes]:
        """The chunks of a reply, less its usage. Not needed where `why_no_form` rules that out."""
        raise NotImplementedError

    # Conversations that the provider keeps

    def stored_items(self, reply_id: str, reply: Reply) -> dict[str, Message]:
        """The parts of a reply that a later request may name, by their ids."""
        return {}

    def unknown_reply(self, reply_id: str) -> ApiError:
        """The error for a request that continues a reply which was not kept."""
        return ApiError(f"No reply was found for '{reply_id}'.", status=404)

    def unknown_item(self, item_id: str) -> ApiError:
        return ApiError(f"Item with id '{item_id}' not found.", status=404)

    def continued_a_lost_reply(self, error_body: bytes) -> bool:
        """Whether the request went on from a reply that a client could not know to be lost."""
        return False
