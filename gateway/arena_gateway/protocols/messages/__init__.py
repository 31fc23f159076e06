"""Anthropic Messages."""

from collections.abc import Mapping

from arena_gateway.conversation import ApiError, Completion, Prompt, Reading, Reasoning, Reply
from arena_gateway.protocols import ids, sse
from arena_gateway.protocols.base import Protocol
from arena_gateway.protocols.matching import sort_results
from arena_gateway.protocols.messages import reading, request, rules, writing
from arena_gateway.protocols.messages import tokens as token_rule
from arena_gateway.protocols.messages.route import AnthropicRoute
from arena_gateway.protocols.reading import Json, objects_at, text_at

_WITHOUT_TEMPERATURE = "2026-10-21"  # from this version of the API, there is none to send


class Messages(AnthropicRoute, Protocol):
    NAME = request.NAME
    PATH = "/messages"
    DEFAULT_MODEL = "claude-sonnet-4-5"
    CONVERSATION_FIELDS = frozenset({"messages", "system", "tools"})
    STREAMED_FIELDS = ("content", "text", "partial_json", "thinking")
    REASONS_ONLY_IF_ASKED = True
    tokens = token_rule

    def parse(self, body: bytes, path: str = "") -> Prompt:
        return request.parse(body)

    def validate(self, prompt: Prompt) -> None:
        rules.validate(prompt)

    def check_reasoning(self, prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
        rules.check_reasoning(prompt, given)

    def takes_temperature(self, headers: Mapping[str, str]) -> bool:
        return headers.get("anthropic-version", "") < _WITHOUT_TEMPERATURE

    def form_for_matching(self, request: Json, path: str) -> Json:
        for message in objects_at(request, "messages"):
            sort_results(message, "content", lambda block: text_at(block, "tool_use_id"))
        return request

    def read_reply(self, body: bytes) -> Reading:
        return reading.read_reply(body)

    def new_reply_id(self, number: int | None = None) -> str:
        return f"msg_01{ids.letters(ids.reply_bytes(number), 22)}"

    def call_id(self, digest: bytes) -> str:
        return f"toolu_01{ids.letters(digest, 22)}"

    def why_no_form(self, reply: Reply, stream: bool) -> str | None:
        return writing.why_no_form(reply, stream)

    def render(self, turn: Completion) -> bytes:
        return writing.render(turn)

    def stream(self, turn: Completion) -> list[sse.Event]:
        return writing.stream(turn)

    def stream_error(self, prompt: Prompt, error: ApiError) -> list[sse.Event]:
        return writing.stream_error(prompt, error)

    def unknown_reply(self, reply_id: str) -> ApiError:
        return ApiError(f"No thread was found for '{reply_id}'.", status=404, code="thread_not_found")
