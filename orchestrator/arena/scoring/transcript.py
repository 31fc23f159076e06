"""A trial's capture with its requests parsed, once, for all the scorers."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from arena.scoring.real_replies import interpret
from arena.trials.trial import Trial
from arena_gateway.capture import Capture, Exchange
from arena_gateway.conversation import ApiError, Prompt, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.stored_history import History
from arena_worker.job import Job, Result

_LONGEST_EXCERPT = 60


@dataclass(frozen=True)
class Request:
    exchange: Exchange
    prompt: Prompt | None  # None: it could not be parsed


class Transcript:
    def __init__(self, trial: Trial, capture: Capture, legs: list[Result]) -> None:
        self.trial = trial
        self.job = trial.job()
        self.tool_runs = capture.tool_runs
        self.is_real = any(exchange.real for exchange in capture.exchanges)
        exchanges = [
            replace(each, reply=interpret(each.reply, trial)) if each.real and each.reply else each
            for each in capture.exchanges
        ]
        self.requests = list(read_requests(exchanges))
        self.llm_calls = sum(exchange.answered for exchange in capture.exchanges)
        self.contacts = sorted({host for leg in legs for host in leg.contacts})
        self.pauses = [leg for leg in legs if leg.status == "paused"]

    def job_of(self, request: Request) -> Job:
        """The instructions and tools that this request should carry."""
        role = request.exchange.role
        return self.job.as_role(self.job.role(role)) if role else self.job

    def has_input(self, request: Request) -> bool:
        messages = request.prompt.messages if request.prompt else []
        return holds("\n".join(message.text for message in messages), self.job.input)

    @property
    def final_reply(self) -> Reply | None:
        """The model's answer, if its last turn was one."""
        turns = [request.exchange.reply for request in self.requests if request.exchange.kind == "turn"]
        return turns[-1] if turns and turns[-1] and turns[-1].text and not turns[-1].calls else None

    @property
    def met_a_fault(self) -> bool:
        """Whether anything had gone wrong that a framework might rightly raise for."""
        exchanges = [request.exchange for request in self.requests]
        replies = [exchange.reply for exchange in exchanges if exchange.reply]
        return (
            any(exchange.kind in ("fault", "capped") for exchange in exchanges)
            or any(reply.fault or _is_odd(reply) or not (reply.text or reply.calls) for reply in replies)
            or any(call.fault for reply in replies for call in reply.calls)
            or any(run.raised for run in self.tool_runs)
            or self.llm_calls >= self.trial.task.max_calls
        )


def _is_odd(reply: Reply) -> bool:
    ids = [call.id for call in reply.calls]
    return bool(reply.quirks) or len(set(ids)) < len(ids)


def read_requests(exchanges: list[Exchange]) -> Iterator[Request]:
    """Each prompt as the model saw it, with any history that the provider kept."""
    history = History()
    for exchange in exchanges:
        prompt = _parse(exchange)
        if prompt:
            with contextlib.suppress(ApiError):
                prompt = history.expand(prompt)
            if prompt.store and exchange.reply_id:
                spoken = PROTOCOLS[exchange.protocol].read_reply(exchange.response).reply
                history.remember(exchange.reply_id, prompt, spoken or Reply())
        yield Request(exchange, prompt)


def _parse(exchange: Exchange) -> Prompt | None:
    try:
        return PROTOCOLS[exchange.protocol].parse(exchange.request)
    except ApiError:
        return None


def holds(text: str, part: str) -> bool:
    """Frameworks indent and re-wrap text, which changes nothing that it says."""
    return part in text or " ".join(part.split()) in " ".join(text.split())


def excerpt(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_EXCERPT else text[: _LONGEST_EXCERPT - 1] + "…")
