"""One trial's state at the gateway: its script, tools, limits and capture. No I/O."""

import base64
import hashlib
import time
from typing import Any

from msgspec.structs import replace

from arena_gateway import tokens
from arena_gateway.capture import Capture, Exchange, Kind, ToolRun
from arena_gateway.conversation import Prompt, Refusal, Reply, Usage
from arena_gateway.dialects import RENDERERS
from arena_gateway.protocols import Protocol
from arena_gateway.script import NEUTRAL_TEXT, ScriptedModel
from arena_gateway.spec import ProviderFault, TrialSpec
from arena_gateway.tools import run_tool


class Trial:
    def __init__(self, spec: TrialSpec) -> None:
        self.spec = spec
        self.capture = Capture()
        self._model = ScriptedModel(spec.script, spec.dialect, has_tools=bool(spec.tools))
        self._opened = time.perf_counter()
        self._answered = 0

    def now(self) -> float:
        return time.perf_counter() - self._opened

    def answer(self, protocol: Protocol, body: bytes) -> Exchange:
        started = self.now()
        exchange = self._answer(protocol, body)
        exchange.started = started
        if exchange.status is not None:
            exchange.duration = self.now() - started
        self._answered += exchange.answered
        # One exchange past the bound shows that it was hit; a runaway loop must not fill the memory.
        if len(self.capture.exchanges) <= self.spec.max_attempts:
            self.capture.exchanges.append(exchange)
        return exchange

    def stop_hanging(self, exchange: Exchange) -> None:
        if not exchange.duration:
            exchange.duration = self.now() - exchange.started

    def close(self) -> Capture:
        # The worker's result can overtake the news that its client has left.
        for exchange in self.capture.exchanges:
            self.stop_hanging(exchange)
        return self.capture

    def run_tool(self, name: str, arguments: dict[str, Any]) -> ToolRun:
        started = self.now()
        result = run_tool(name, self.spec.tools[name], arguments)
        run = ToolRun(
            name=name,
            arguments=arguments,
            result=result.text,
            raised=result.raises,
            after=len(self.capture.exchanges),
            started=started,
        )
        self.capture.tool_runs.append(run)
        return run

    def _answer(self, protocol: Protocol, body: bytes) -> Exchange:
        if limit := self._limit_reached():
            refusal = Refusal(f"This trial has reached its limit of {limit}.", code="trial_limit")
            return refused(protocol, body, refusal, "capped")
        try:
            prompt = protocol.parse(body)
            protocol.validate(prompt)
        except Refusal as refusal:
            return refused(protocol, body, refusal, "invalid")
        if self._model.is_side_request(prompt):
            neutral = Reply(NEUTRAL_TEXT)
            return answered(protocol, body, prompt, "side", neutral, neutral)
        step = self._model.next_step(prompt)
        if step.reply is None:
            return _faulted(protocol, body, step.fault or ProviderFault())
        meant = self._with_call_ids(step.reply)
        spoken = self._with_call_ids(RENDERERS[self.spec.dialect](meant))
        return answered(protocol, body, prompt, "turn", meant, spoken)

    def _limit_reached(self) -> str | None:
        if self._answered >= self.spec.max_calls:
            return f"{self.spec.max_calls} model calls"
        if len(self.capture.exchanges) >= self.spec.max_attempts:
            return f"{self.spec.max_attempts} attempts"
        return None

    def _with_call_ids(self, reply: Reply) -> Reply:
        calls = [
            call if call.id is not None else replace(call, id=_call_id(self._answered, index))
            for index, call in enumerate(reply.calls)
        ]
        return Reply(reply.text, calls)


def answer_without_script(protocol: Protocol, body: bytes) -> Exchange:
    try:
        prompt = protocol.parse(body)
        protocol.validate(prompt)
    except Refusal as refusal:
        return refused(protocol, body, refusal, "invalid")
    neutral = Reply(NEUTRAL_TEXT)
    return answered(protocol, body, prompt, "turn", neutral, neutral)


def answered(
    protocol: Protocol, body: bytes, prompt: Prompt, kind: Kind, meant: Reply, spoken: Reply
) -> Exchange:
    spoken = _cut_at_stop(spoken, prompt.stop)
    usage = Usage(tokens.prompt_tokens(prompt), tokens.reply_tokens(spoken))
    return Exchange(
        protocol=protocol.NAME,
        kind=kind,
        request=body,
        status=200,
        response=protocol.render(spoken, prompt, usage),
        reply=meant,
        usage=usage,
    )


def refused(protocol: Protocol, body: bytes, refusal: Refusal, kind: Kind) -> Exchange:
    response = protocol.render_error(refusal)
    return Exchange(protocol=protocol.NAME, kind=kind, request=body, status=refusal.status, response=response)


def _faulted(protocol: Protocol, body: bytes, fault: ProviderFault) -> Exchange:
    if fault.status is None:
        return Exchange(protocol=protocol.NAME, kind="fault", request=body)
    exchange = refused(protocol, body, protocol.provider_error(fault.status), "fault")
    if fault.retry_after is not None:
        exchange.response_headers["retry-after"] = f"{fault.retry_after:g}"
    return exchange


def _cut_at_stop(reply: Reply, stop: list[str]) -> Reply:
    text = reply.text
    for sequence in filter(None, stop):
        text = text and text.partition(sequence)[0]
    return Reply(text, reply.calls)


def _call_id(turn: int, index: int) -> str:
    """As long and as random-looking as a provider's, since some frameworks write ids into billed text."""
    digest = hashlib.blake2s(f"{turn}.{index}".encode(), digest_size=18).digest()
    return "call_" + base64.b64encode(digest, altchars=b"Aa").decode()
