"""The mock: a script for a trial, and a fixed text where there is none."""

import zlib
from collections import Counter

import msgspec
from msgspec.structs import replace

from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError, Prompt, Reply, Usage
from arena_gateway.protocols import Protocol
from arena_gateway.protocols.reading import count_at, object_at
from arena_gateway.protocols.stored_history import History
from arena_gateway.scripted import replies
from arena_gateway.scripted.model import NEUTRAL_TEXT, ScriptedModel
from arena_gateway.scripted.task_script import TaskScript
from arena_gateway.scripted.truncation import cut_short, going_on
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.playback import play
from arena_gateway.spec import ProviderFault

_PLACES_IN_A_TURN = 100_000


class MockSource:
    def __init__(self, model: ScriptedModel | TaskScript | None = None) -> None:
        self._model = model
        self.history = History()
        self._replies: Counter[int] = Counter()  # by turn, since two turns may run at once
        self._errors = 0
        self._cut_texts: set[str] = set()

    def begin(self, connection: Connection) -> Exchange:
        protocol, body, turn = connection.protocol, connection.body, connection.turn
        if not isinstance(protocol, Protocol):
            return _without_a_script(connection)
        try:
            prompt = replies.accept(protocol, body, self.history, connection.path)
        except ApiError as refusal:
            return replies.refused(protocol, body, refusal, "invalid", self._error_seed())
        if self._model is None:
            return self._say(Reply(NEUTRAL_TEXT), protocol, body, prompt, turn)
        role, step = self._model.next_step(prompt, turn)
        if step is None:
            exchange = self._say(_neutral_reply(prompt), protocol, body, prompt, turn)
            exchange.kind = "side"
        elif step.reply is None:
            fault = step.fault or ProviderFault()
            exchange = replies.faulted(protocol, body, fault, prompt, self._error_seed())
        else:
            meant = replies.with_call_ids(protocol, self._rest_of(step.reply, prompt), self._place(turn))
            spoken = replies.with_call_ids(protocol, self._model.speak(meant, prompt), self._place(turn))
            exchange = self._say(spoken, protocol, body, prompt, turn)
            exchange.reply = meant
        exchange.role = role
        return exchange

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        await play(exchange, connection)

    def _rest_of(self, reply: Reply, prompt: Prompt) -> Reply:
        for cut_text in self._cut_texts:
            reply = going_on(reply, prompt, cut_text)
        if reply.quirks.cut and not reply.calls:
            self._cut_texts.add(cut_short(reply).text or "")
        return reply

    def _say(self, reply: Reply, protocol: Protocol, body: bytes, prompt: Prompt, turn: int) -> Exchange:
        self._replies[turn] += 1
        # Later requests repeat ids, so a trial's are fixed. Other clients may keep theirs over a restart.
        number = self._place(turn) if self._model else None
        return replies.answered(protocol, body, prompt, reply, self.history, number)

    def _place(self, turn: int) -> int:
        return turn * _PLACES_IN_A_TURN + self._replies[turn]

    def _error_seed(self) -> str | None:
        self._errors += 1
        return f"error {self._errors}" if self._model else None


def _without_a_script(connection: Connection) -> Exchange:
    route, body = connection.protocol, connection.body
    try:
        reply = route.mock_reply(body, connection.method, connection.path)
    except ApiError as refusal:
        return replies.refused(route, body, refusal, "invalid")
    if reply is None:
        cause = (
            f"The mock has no reply for {connection.method} {connection.path}. Record it, and replay that."
        )
        return replace(replies.refused(route, body, ApiError(cause, status=404), "invalid"), error=cause)
    tokens = count_at(object_at(reply, "usage"), "total_tokens")
    usage, response = Usage(tokens, 0) if tokens else None, msgspec.json.encode(reply)
    return Exchange(
        protocol=route.NAME, kind="turn", request=body, status=200, response=response, usage=usage
    )


def _neutral_reply(prompt: Prompt) -> Reply:
    # Summaries of different things differ. If they did not, the next request would look repeated.
    text = f"{NEUTRAL_TEXT} ({zlib.crc32(prompt.text_of('user').encode()):010})"
    # A model would use the tags that it is asked for, and without them it would be asked again.
    wants_tags = any("<summary>" in message.text for message in prompt.messages[-1:])
    return Reply(f"<summary>{text}</summary>" if wants_tags else text)
