"""One trial's state at the gateway: its script, tools, limits and capture. No I/O."""

import time
from typing import Any

from arena_gateway import replies
from arena_gateway.capture import Capture, Exchange, ToolRun
from arena_gateway.conversation import Refusal, Reply
from arena_gateway.history import History
from arena_gateway.protocols import Protocol
from arena_gateway.script import NEUTRAL_TEXT, ScriptedModel
from arena_gateway.spec import ProviderFault, TrialSpec
from arena_gateway.tools import run_tool


class Trial:
    def __init__(self, spec: TrialSpec) -> None:
        self.spec = spec
        self.capture = Capture()
        self._model = ScriptedModel(spec)
        self._history = History()
        self.leg = 0
        self._opened = time.perf_counter()
        self._answered = 0

    def now(self) -> float:
        return time.perf_counter() - self._opened

    def answer(self, protocol: Protocol, body: bytes) -> Exchange:
        started = self.now()
        exchange = self._answer(protocol, body)
        exchange.started, exchange.leg = started, self.leg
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
            leg=self.leg,
            after=len(self.capture.exchanges),
            started=started,
        )
        self.capture.tool_runs.append(run)
        return run

    def _answer(self, protocol: Protocol, body: bytes) -> Exchange:
        if limit := self._limit_reached():
            refusal = Refusal(f"This trial has reached its limit of {limit}.", code="trial_limit")
            return replies.refused(protocol, body, refusal, "capped")
        try:
            prompt = replies.accept(protocol, body, self._history)
        except Refusal as refusal:
            return replies.refused(protocol, body, refusal, "invalid")
        role, step = self._model.next_step(prompt)
        if step is None:
            exchange = replies.answered(protocol, body, prompt, Reply(NEUTRAL_TEXT), self._history)
            exchange.kind = "side"
        elif step.reply is None:
            exchange = replies.faulted(protocol, body, step.fault or ProviderFault())
        else:
            meant = replies.with_call_ids(protocol, step.reply, self._answered)
            spoken = replies.with_call_ids(protocol, self._model.speak(meant, prompt), self._answered)
            exchange = replies.answered(protocol, body, prompt, spoken, self._history)
            exchange.reply = meant
        exchange.role = role
        return exchange

    def _limit_reached(self) -> str | None:
        if self._answered >= self.spec.max_calls:
            return f"{self.spec.max_calls} model calls"
        if len(self.capture.exchanges) >= self.spec.max_attempts:
            return f"{self.spec.max_attempts} attempts"
        return None


def answer_without_script(protocol: Protocol, body: bytes, history: History) -> Exchange:
    try:
        prompt = replies.accept(protocol, body, history)
    except Refusal as refusal:
        return replies.refused(protocol, body, refusal, "invalid")
    return replies.answered(protocol, body, prompt, Reply(NEUTRAL_TEXT), history)
