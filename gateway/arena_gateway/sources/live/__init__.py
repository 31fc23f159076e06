"""Live: a real provider answers, within the budget, and the gateway reads what it said."""

import secrets

from msgspec.structs import replace

from arena_gateway.billing import bills, tokens
from arena_gateway.billing.budget import CAP_MESSAGES, Claim, Payer, Settlement
from arena_gateway.billing.prices import PriceList, counts_of
from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError, Prompt, Reading, Reply, Usage
from arena_gateway.protocols import Protocol, Route
from arena_gateway.scripted import replies
from arena_gateway.scripted.model import ScriptedModel
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.live.relay import Relay
from arena_gateway.sources.playback import play
from arena_gateway.spec import Live

_PROVIDERS_OWN_FAULTS = (401, 402, 403, 404, 408, 409, 429)


class LiveSource:
    def __init__(
        self, live: Live, providers: ProviderConnections, payer: Payer, model: ScriptedModel | None = None
    ) -> None:
        """A trial has a `model`, to tell its roles apart. Outside one, a client may bring its own key."""
        self._upstream = live.upstream
        self._prices = PriceList(live.upstream.url, live.prices)
        self._providers = providers
        self._payer = payer
        self._model = model
        self._prices.cost({}, "")  # loads the price list now, and not while a reply is being timed

    def begin(self, connection: Connection) -> Exchange:
        return Exchange(
            protocol=connection.protocol.NAME,
            kind="fault",
            request=connection.body,
            ending="abandoned",
        )

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        connection.masker.add(self._upstream.secrets, are_real=True)
        prompt = connection.prompt()
        claim = self._claim(connection, prompt)
        if cap := await self._payer.claim(claim):
            refusal = ApiError(CAP_MESSAGES[cap], code="over_budget")
            exchange.take_reply_of(
                replies.refused(connection.protocol, connection.body, refusal, "over_budget")
            )
            exchange.error = refusal.message
            await play(exchange, connection)
            return
        exchange.real = True
        try:
            await Relay(exchange, connection, self._upstream, self._model is None).run(self._providers)
        finally:  # a request that is cut off by the gateway's own end was billed too
            self._read(exchange, connection.protocol, prompt, claim.model)
            self._payer.settle(_settlement(claim, exchange, connection.protocol))

    def _claim(self, connection: Connection, prompt: Prompt | None) -> Claim:
        model = prompt.model if prompt else connection.protocol.model_of(connection.body, connection.path)
        likely = Usage(len(connection.body) // 4, 0)  # the dearest reply so far tells more, once there is one
        return Claim(secrets.token_hex(8), model, self._prices.cost(counts_of(likely), model))

    def _read(self, exchange: Exchange, route: Route, prompt: Prompt | None, model: str) -> None:
        reading = route.read_reply(exchange.response)
        _judge(exchange, reading, route)
        exchange.reply, exchange.reply_id = reading.reply, reading.id
        # A reply may name no model, or an alias.
        models = reading.model or "", model
        reported = exchange.usage = bills.reported_usage(reading, self._upstream.url)
        if exchange.status in (200, None) and not (exchange.answered and reported):
            unread = (
                Prompt(protocol=route.NAME, model="", messages=[]) if isinstance(route, Protocol) else None
            )
            exchange.usage = _with_unreported(reported, reading, prompt or unread, exchange.request)
        if exchange.usage and exchange.usage.estimated:
            exchange.cost = self._prices.cost(counts_of(exchange.usage), *models)
        elif exchange.usage:
            exchange.cost = bills.reported_cost(reading, self._prices, *models)
        if self._model and prompt:
            exchange.role, is_side = self._model.classify(prompt)
            if is_side and exchange.kind == "turn":
                exchange.kind = "side"


def _with_unreported(reported: Usage | None, reading: Reading, prompt: Prompt | None, body: bytes) -> Usage:
    """What a provider did not report, as for a stream that was cut, is billed all the same."""
    if prompt is None:  # no chat, and so no token rule
        return reported or Usage(len(body) // 4, 0)
    said = tokens.reply_tokens(reading.reply or Reply(), prompt) + tokens.text_tokens(prompt, reading.aside)
    if reported is None:
        return Usage(tokens.prompt_tokens(prompt) if prompt.messages else len(body) // 4, said)
    # A stream may open with a count of one.
    return replace(reported, completion=said, estimated=True) if reported.completion < said else reported


def _settlement(claim: Claim, exchange: Exchange, route: Route) -> Settlement:
    if (usage := exchange.usage) is None:
        return Settlement(claim.id)
    hides_tokens = usage.estimated and exchange.answered and route.hides_tokens(claim.model)
    return Settlement(claim.id, exchange.cost, usage.prompt, usage.completion, metered=not hides_tokens)


def _judge(exchange: Exchange, reading: Reading, route: Route) -> None:
    """Whether the provider answered, rejected the request, or failed."""
    status = exchange.status or 0
    # Clients hang up on a stream's last event, before its connection ends.
    if reading.complete and exchange.ending == "abandoned":
        exchange.ending = "complete"
    exchange.error = exchange.error or reading.error
    if 400 <= status < 500 and status not in _PROVIDERS_OWN_FAULTS:
        exchange.kind = "invalid"
    elif status == 200 and not exchange.error:
        if route.is_answer(reading, exchange.response):
            exchange.kind = "turn"
        elif exchange.ending == "abandoned":
            exchange.error = "the client left before the reply had ended"
        elif reading.reply:
            exchange.error = "the stream ended before its last event"
        else:
            exchange.error = "the body is not a model's reply"
