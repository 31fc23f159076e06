"""OpenAI Responses."""

from arena_gateway.conversation import ApiError, Completion, Message, Prompt, Reading, Reasoning, Reply
from arena_gateway.protocols import sse
from arena_gateway.protocols.matching import sort_results
from arena_gateway.protocols.openai import OpenAIProtocol
from arena_gateway.protocols.openai.tokens import OpenAITokens
from arena_gateway.protocols.reading import Json, text_at
from arena_gateway.protocols.responses import items, reading, request, rules, writing

_MODELS_ITEMS = ("reasoning", "function_call", "custom_tool_call", "item_reference")
_NOT_KEPT = "previous_response_not_found"


class Responses(OpenAIProtocol):
    NAME = request.NAME
    PATH = "/responses"
    CONVERSATION_FIELDS = frozenset({"input", "instructions", "tools", "previous_response_id"})
    STREAMED_FIELDS = ("delta", "content", "text", "arguments")
    USAGE_FLAVOR = "responses"
    tokens = OpenAITokens()

    def parse(self, body: bytes, path: str = "") -> Prompt:
        return request.parse(body)

    def validate(self, prompt: Prompt) -> None:
        rules.validate(prompt)

    def check_reasoning(self, prompt: Prompt, given: dict[str | None, Reasoning]) -> None:
        rules.check_reasoning(prompt, given)

    def form_for_matching(self, request: Json, path: str) -> Json:
        sort_results(request, "input", _call_answered)
        return request

    def is_the_models(self, part: Json) -> bool:
        return super().is_the_models(part) or part.get("type") in _MODELS_ITEMS or part.keys() == {"id"}

    def read_reply(self, body: bytes) -> Reading:
        return reading.read_reply(body)

    def new_reply_id(self, number: int | None = None) -> str:
        return writing.new_reply_id(number)

    def why_no_form(self, reply: Reply, stream: bool) -> str | None:
        return writing.why_no_form(reply, stream)

    def render(self, turn: Completion) -> bytes:
        return writing.render(turn)

    def stream(self, turn: Completion) -> list[sse.Event]:
        return writing.stream(turn)

    def stream_error(self, prompt: Prompt, error: ApiError) -> list[sse.Event]:
        return writing.stream_error(prompt, error)

    def without_usage(self, body: bytes) -> list[bytes]:
        return sse.rewrite(body, writing.without_usage)

    def overflow(self, stream: bool) -> ApiError:
        text = "Your input exceeds the context window of this model. Please adjust your input and try again."
        return ApiError(text, status=200 if stream else 400, param="input", code="context_length_exceeded")

    def stored_items(self, reply_id: str, reply: Reply) -> dict[str, Message]:
        return items.of_reply(reply_id, reply)

    def unknown_reply(self, reply_id: str) -> ApiError:
        message = f"Previous response with id '{reply_id}' not found."
        return ApiError(message, param="previous_response_id", code=_NOT_KEPT)

    def unknown_item(self, item_id: str) -> ApiError:
        return ApiError(f"Item with id '{item_id}' not found.", status=404, param="input")

    def continued_a_lost_reply(self, error_body: bytes) -> bool:
        return _NOT_KEPT.encode() in error_body


def _call_answered(item: Json) -> str:
    return text_at(item, "call_id") if item.get("type") == "function_call_output" else ""
