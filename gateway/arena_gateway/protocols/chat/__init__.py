"""OpenAI Chat Completions."""

import re

from arena_gateway.conversation import ApiError, Completion, Prompt, Reading, Reasoning, Reply
from arena_gateway.protocols import ids, sse
from arena_gateway.protocols.chat import reading, request, rules, writing
from arena_gateway.protocols.matching import sort_results
from arena_gateway.protocols.openai import OpenAIProtocol, deployment_in
from arena_gateway.protocols.openai.tokens import OpenAITokens
from arena_gateway.protocols.reading import Json, text_at, with_field

_FINISH_REASON = re.compile(rb'"finish_reason":\s*"\w')


class Chat(OpenAIProtocol):
    NAME = request.NAME
    PATH = "/chat/completions"
    CONVERSATION_FIELDS = frozenset({"messages", "tools"})
    STREAMED_FIELDS = ("content", "text", "arguments", "thinking", r"reasoning\w*")
    USAGE_FLAVOR = "chat"
    tokens = OpenAITokens(tool_guide=82)

    def parse(self, body: bytes, path: str = "") -> Prompt:
        return request.parse(with_field(body, "model", name) if (name := deployment_in(path)) else body)

    def validate(self, prompt: Prompt) -> None:
        rules.validate(prompt)

    def check_reasoning(self, prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
        rules.check_reasoning(prompt, given)

    def form_for_matching(self, request: Json, path: str) -> Json:
        sort_results(request, "messages", lambda message: text_at(message, "tool_call_id"))
        return request

    def read_reply(self, body: bytes) -> Reading:
        return reading.read_reply(body)

    def is_answer(self, reading: Reading, body: bytes) -> bool:
        """Some servers end a good stream on its finish reason, and some clients stop reading there."""
        return reading.reply is not None and (reading.complete or _FINISH_REASON.search(body) is not None)

    def new_reply_id(self, number: int | None = None) -> str:
        return f"chatcmpl-{ids.letters(ids.reply_bytes(number), 29)}"

    def why_no_form(self, reply: Reply, stream: bool) -> str | None:
        return None  # between them, the servers that speak this protocol send every quirk

    def render(self, turn: Completion) -> bytes:
        return writing.render(turn)

    def stream(self, turn: Completion) -> list[sse.Event]:
        return writing.stream(turn)

    def stream_error(self, prompt: Prompt, error: ApiError) -> list[sse.Event]:
        return writing.stream_error(prompt, error)

    def without_usage(self, body: bytes) -> list[bytes]:
        return sse.rewrite(body, writing.without_usage)

    def overflow(self, stream: bool) -> ApiError:
        message = (
            "This model's maximum context length is 128000 tokens. However, your messages resulted in "
            "128412 tokens. Please reduce the length of the messages."
        )
        return ApiError(message, param="messages", code="context_length_exceeded")
