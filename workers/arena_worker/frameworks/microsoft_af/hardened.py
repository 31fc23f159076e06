"""Middleware and hooks for production."""

from collections.abc import Awaitable, Callable
from typing import Any

from agent_framework import ChatContext, ChatMiddleware, ChatResponse, Content, Message

from arena_worker.errors import AgentError


class WholeReplies(ChatMiddleware):
    """Raises on a reply that is cut short or empty, before its calls run or its text becomes the answer."""

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        if context.stream:
            context.stream_result_transforms.append(_checked)
        await call_next()
        if isinstance(context.result, ChatResponse):
            if _is_empty(context.result):
                await call_next()  # asks once more
            _checked(context.result)


def _checked(reply: ChatResponse[Any]) -> ChatResponse[Any]:
    if _is_empty(reply):
        raise AgentError("The reply was empty.")
    if reply.finish_reason in (None, "length"):
        raise AgentError("The reply was cut short.")
    return reply


def _is_empty(reply: ChatResponse[Any]) -> bool:
    contents = (content for message in reply.messages for content in message.contents)
    return not reply.text and not any(content.type == "function_call" for content in contents)


def read_reasoning(message: object, contents: list[Content]) -> list[Content]:
    """For `OpenAIChatCompletionClient(response_parser=)`, which otherwise drops DeepSeek's reasoning."""
    reasoning = getattr(message, "reasoning_content", None)
    return [Content.from_text_reasoning(text=reasoning), *contents] if reasoning else contents


def send_reasoning(message: Message, prepared: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For `message_preparer=`. Moves the reasoning from a message of its own to the field that it came in."""
    reasoning = "".join(each.text or "" for each in message.contents if each.type == "text_reasoning")
    if not reasoning:
        return prepared
    as_text = [{"type": "text", "text": reasoning}]
    return [each | {"reasoning_content": reasoning} for each in prepared if each.get("content") != as_text]
