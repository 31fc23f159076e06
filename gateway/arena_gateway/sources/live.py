"""Live: a real provider answers, within the run's allowance, and the gateway reads what it said."""

import re
from dataclasses import dataclass

import aiohttp
from msgspec.structs import replace

from arena_gateway import replies, tokens
from arena_gateway.capture import Exchange
from arena_gateway.client import Client
from arena_gateway.conversation import Prompt, Reading, Refusal, Reply, Usage
from arena_gateway.prices import cost_of
from arena_gateway.protocols.terms import read_terms
from arena_gateway.script import ScriptedModel
from arena_gateway.sources.playback import play
from arena_gateway.sources.relay import Relay, new_session
from arena_gateway.spec import Allowance, Live

NOT_A_REPLY = "the body is not a model's reply"

_PROVIDERS_OWN_FAULTS = (401, 402, 403, 404, 408, 409, 429)
# Some Chat servers end a good stream on it, and some clients stop reading there.
_FINISH_REASON = re.compile(rb'"finish_reason":\s*"\w')


@dataclass
class Spending:
    allowance: Allowance
    dollars: float = 0.0
    requests: int = 0

    def cap_reached(self) -> str | None:
        if self.allowance.requests is not None and self.requests >= self.allowance.requests:
            return "request cap"
        if self.allowance.dollars is not None and self.dollars >= self.allowance.dollars:
            return "spending cap"
        return None


class Providers:
    """What a gateway's live trials share: connections, and each run's spending."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None
        self._spending: dict[str, Spending] = {}

    @property
    def session(self) -> aiohttp.ClientSession:
        self._session = self._session or new_session()
        return self._session

    def spending(self, allowance: Allowance) -> Spending:
        return self._spending.setdefault(allowance.id, Spending(allowance))

    async def close(self) -> None:
        if self._session:
            await self._session.close()


class LiveSource:
    def __init__(self, live: Live, providers: Providers, model: ScriptedModel | None = None) -> None:
        """A trial has a `model`, to tell its roles apart. Outside one, a client may bring its own key."""
        self._live = live
        self._providers = providers
        self._spending = providers.spending(live.allowance)
        self._model = model
        cost_of(Usage(0, 0), "")  # loads the price list now, and not while a reply is being timed

    def begin(self, client: Client) -> Exchange:
        if cap := self._spending.cap_reached():
            refusal = Refusal(f"The {cap} has been reached.", code="over_budget")
            exchange = replies.refused(client.protocol, client.body, refusal, "over_budget")
            exchange.error = cap
            return exchange
        self._spending.requests += 1
        return Exchange(protocol=client.protocol.NAME, kind="fault", real=True, request=client.body)

    async def deliver(self, exchange: Exchange, client: Client) -> None:
        if not exchange.real:
            await play(exchange, client)
            return
        upstream = self._live.upstreams[exchange.protocol]
        relay = Relay(exchange, client, upstream, client_may_sign=self._model is None)
        await relay.run(self._providers.session)
        reading = client.protocol.read_reply(exchange.response)
        _judge(exchange, reading)
        exchange.reply, exchange.reply_id, exchange.usage = reading.reply, reading.id, reading.usage
        prompt = _parse(client) if self._model or not (exchange.answered and reading.usage) else None
        if prompt:
            self._read_request(exchange, prompt)
        if usage := exchange.usage:
            terms = read_terms(exchange.response)
            exchange.cost = cost_of(usage, reading.model or "", upstream.url, terms)
            # A reply may name no model, or an alias.
            if exchange.cost is None and (prompt := prompt or _parse(client)):
                exchange.cost = cost_of(usage, prompt.model, upstream.url, terms)
            self._spending.dollars += exchange.cost or 0.0

    def _read_request(self, exchange: Exchange, prompt: Prompt) -> None:
        # What a provider did not report, as for a stream that was cut, is billed all the same.
        if exchange.status in (200, None) and not (exchange.answered and exchange.usage):
            said = tokens.reply_tokens(exchange.reply or Reply(), prompt)
            if exchange.usage is None:
                exchange.usage = Usage(tokens.prompt_tokens(prompt), said)
            elif exchange.usage.completion < said:  # Messages opens with a count of one
                exchange.usage = replace(exchange.usage, completion=said, estimated=True)
        if self._model:
            exchange.role, is_side = self._model.classify(prompt)
            if is_side and exchange.kind == "turn":
                exchange.kind = "side"


def _parse(client: Client) -> Prompt | None:
    try:
        return client.protocol.parse(client.body)
    except Refusal:
        return None


def _judge(exchange: Exchange, reading: Reading) -> None:
    """Whether the provider answered, rejected the request, or failed."""
    status = exchange.status or 0
    # Clients hang up on a stream's last event, before its connection ends.
    if reading.complete and exchange.ending == "abandoned":
        exchange.ending = "complete"
    exchange.error = exchange.error or reading.error
    if 400 <= status < 500 and status not in _PROVIDERS_OWN_FAULTS:
        exchange.kind = "invalid"
    elif status == 200 and not exchange.error:
        if reading.reply and (reading.complete or _FINISH_REASON.search(exchange.response)):
            exchange.kind = "turn"
        elif exchange.ending == "abandoned":
            exchange.error = "the client left before the reply had ended"
        else:
            exchange.error = "the stream ended before its last event" if reading.reply else NOT_A_REPLY
