"""Middleware and hooks for production."""

from collections.abc import Awaitable, Callable
from typing import Any

from agent_framework import AgentSession, ChatContext, ChatMiddleware, ChatResponse, Content, Message

from arena_worker.conversations import INTERRUPTED
from arena_worker.errors import AgentError
from arena_worker.job import Job


class Refuse(ChatMiddleware):
    """Stops a faulty reply before its calls run or its text becomes the answer."""

    def __init__(self, is_faulty: Callable[[ChatResponse[Any]], bool], error: str) -> None:
        self.is_faulty, self.error = is_faulty, error

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        if context.stream:
            context.stream_result_transforms.append(self._checked)
        await call_next()
        if isinstance(context.result, ChatResponse) and self.is_faulty(context.result):
            await call_next()  # asks once more, which a stream that the caller has read cannot do
            self._checked(context.result)

    def _checked(self, reply: ChatResponse[Any]) -> ChatResponse[Any]:
        if self.is_faulty(reply):
            raise AgentError(self.error)
        return reply


def middleware(job: Job) -> list[ChatMiddleware]:
    cures = {
        "cut-reply": Refuse(_is_cut, "The reply was cut short."),
        "empty-reply": Refuse(_is_empty, "The reply was empty."),
    }
    return [each for cure, each in cures.items() if job.uses(cure)]


def _is_cut(reply: ChatResponse[Any]) -> bool:
    return reply.finish_reason in (None, "length")


def _is_empty(reply: ChatResponse[Any]) -> bool:
    contents = (content for message in reply.messages for content in message.contents)
    return not reply.text and not any(content.type == "function_call" for content in contents)


def close_interrupted_calls(session: AgentSession) -> None:
    """The session gets a call at once, and its result only with the model's next reply."""
    history: list[Message] = session.state.get("in_memory", {}).get("messages", [])
    calls = [each for last in history[-1:] for each in last.contents if each.type == "function_call"]
    if results := [Content.from_function_result(each.call_id or "", result=INTERRUPTED) for each in calls]:
        history.append(Message("tool", results))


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
