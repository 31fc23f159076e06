"""Live: a real provider answers, within the budget, and the gateway reads what it said."""

import secrets

from arena_gateway.billing.budget import CAP_MESSAGES, Claim, Payer, Settlement
from arena_gateway.billing.metering import meter
from arena_gateway.billing.prices import PriceList, counts_of
from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError, Prompt, Usage
from arena_gateway.protocols import Route
from arena_gateway.scripted import replies
from arena_gateway.scripted.model import ScriptedModel
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.live.relay import Relay
from arena_gateway.sources.playback import play
from arena_gateway.spec import Live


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
            method=connection.method,
            path=connection.path,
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
        meter(exchange, route, prompt, model, self._prices)
        if self._model and prompt:
            exchange.role, is_side = self._model.classify(prompt)
            if is_side and exchange.kind == "turn":
                exchange.kind = "side"


def _settlement(claim: Claim, exchange: Exchange, route: Route) -> Settlement:
    if (usage := exchange.usage) is None:
        return Settlement(claim.id)
    hides_tokens = usage.estimated and exchange.answered and route.hides_tokens(claim.model)
    return Settlement(claim.id, exchange.cost, usage.prompt, usage.completion, metered=not hides_tokens)
