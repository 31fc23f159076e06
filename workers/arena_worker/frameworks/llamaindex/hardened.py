"""A callback handler for production."""

from typing import Any

from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.callbacks import CBEventType, EventPayload
from llama_index.core.callbacks.base_handler import BaseCallbackHandler
from llama_index.core.llms import ChatResponse

from arena_worker.errors import AgentError
from arena_worker.job import Job


class WholeReplies(BaseCallbackHandler):
    """Raises on a reply that is cut short or empty, before its calls run or its text becomes the answer."""

    def __init__(self, job: Job) -> None:
        super().__init__(event_starts_to_ignore=[], event_ends_to_ignore=[])
        self.job = job

    def on_event_end(
        self,
        event_type: CBEventType,
        payload: dict[str, Any] | None = None,
        event_id: str = "",
        **kwargs: Any,
    ) -> None:
        if event_type != CBEventType.LLM or not payload or EventPayload.RESPONSE not in payload:
            return
        reply: ChatResponse | None = payload[EventPayload.RESPONSE]
        if reply is None or self._is_cut(reply):
            raise AgentError("The reply was cut short.")
        has_calls = any(isinstance(block, ToolCallBlock) for block in reply.message.blocks)
        if not (reply.message.content or has_calls):
            raise AgentError("The reply was empty.")

    def _is_cut(self, reply: ChatResponse) -> bool:
        raw: Any = reply.raw  # the provider's reply, or a stream's last event
        if self.job.protocol == "messages":
            ending = raw if "stop_reason" in raw else reply.message.additional_kwargs
            return ending.get("stop_reason") in (None, "max_tokens")
        if self.job.protocol == "responses":
            return getattr(getattr(raw, "response", raw), "status", None) != "completed"
        return any(choice.finish_reason in (None, "length") for choice in raw.choices)

    # The base class demands the rest.

    def on_event_start(
        self,
        event_type: CBEventType,
        payload: dict[str, Any] | None = None,
        event_id: str = "",
        parent_id: str = "",
        **kwargs: Any,
    ) -> str:
        return event_id

    def start_trace(self, trace_id: str | None = None) -> None:
        pass

    def end_trace(self, trace_id: str | None = None, trace_map: dict[str, list[str]] | None = None) -> None:
        pass
