"""A trial's capture with its requests parsed, once, for all the scorers."""

from dataclasses import dataclass

from arena.plan import Trial
from arena_gateway.capture import Capture, Exchange
from arena_gateway.conversation import Prompt, Refusal
from arena_gateway.protocols import PROTOCOLS


@dataclass(frozen=True)
class Request:
    exchange: Exchange
    prompt: Prompt | None  # None: it could not be parsed


class Transcript:
    def __init__(self, trial: Trial, capture: Capture) -> None:
        self.trial = trial
        self.job = trial.task.job(trial.entry)
        self.tool_runs = capture.tool_runs
        self.requests = [Request(exchange, parse_request(exchange)) for exchange in capture.exchanges]
        self.llm_calls = sum(exchange.answered for exchange in capture.exchanges)

    @property
    def final_answer(self) -> str | None:
        """The model's answer, if its last turn was one."""
        turns = [request.exchange.reply for request in self.requests if request.exchange.kind == "turn"]
        return (turns[-1].text or None) if turns and turns[-1] and not turns[-1].calls else None

    @property
    def met_a_fault(self) -> bool:
        """Whether anything had gone wrong that a framework might rightly raise for."""
        exchanges = [request.exchange for request in self.requests]
        replies = [exchange.reply for exchange in exchanges if exchange.reply]
        return (
            any(exchange.kind in ("fault", "capped") for exchange in exchanges)
            or any(not (reply.text or reply.calls) for reply in replies)
            or any(call.fault for reply in replies for call in reply.calls)
            or any(run.raised for run in self.tool_runs)
            or self.llm_calls >= self.trial.task.max_calls
        )


def parse_request(exchange: Exchange) -> Prompt | None:
    try:
        return PROTOCOLS[exchange.protocol].parse(exchange.request)
    except Refusal:
        return None


def excerpt(text: str, length: int = 60) -> str:
    return repr(text if len(text) <= length else text[: length - 1] + "…")
