"""How the model's replies ended. A crew's output does not say, but the events of its run do."""

from collections.abc import Iterator
from contextlib import contextmanager

from crewai.events import LLMCallCompletedEvent, crewai_event_bus

_NORMAL = ("stop", "tool_calls", "completed", "end_turn", "stop_sequence", "tool_use")


class Endings:
    def __init__(self) -> None:
        self.events: list[LLMCallCompletedEvent] = []

    @property
    def last(self) -> str | None:
        """The finish reason of the latest reply. A stream that ended early has none."""
        crewai_event_bus.flush()  # handlers run in other threads
        return max(self.events, key=lambda event: event.timestamp).finish_reason if self.events else None

    @property
    def flag(self) -> str | None:
        return None if self.last in (None, *_NORMAL) else f"finish_reason={self.last}"


@contextmanager
def listening() -> Iterator[Endings]:
    endings = Endings()

    @crewai_event_bus.on(LLMCallCompletedEvent)
    def note(source: object, event: LLMCallCompletedEvent) -> None:
        endings.events.append(event)

    try:
        yield endings
    finally:
        crewai_event_bus.off(LLMCallCompletedEvent, note)
