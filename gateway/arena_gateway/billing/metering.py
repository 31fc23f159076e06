"""Reads a provider's reply into its exchange: what was said, whether it is an answer, and what it cost."""

from msgspec.structs import replace

from arena_gateway.billing import bills, tokens
from arena_gateway.billing.prices import PriceList, counts_of
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Prompt, Reading, Reply, Usage
from arena_gateway.protocols import Protocol, Route

_PROVIDERS_OWN_FAULTS = (401, 402, 403, 404, 408, 409, 429)


def meter(exchange: Exchange, route: Route, prompt: Prompt | None, model: str, prices: PriceList) -> None:
    reading = route.read_reply(exchange.response)
    _judge(exchange, reading, route)
    exchange.reply, exchange.reply_id = reading.reply, reading.id
    if route.is_free(exchange.method, exchange.path):
        return
    # A reply may name no model, or an alias.
    models = reading.model or "", model
    reported = exchange.usage = bills.reported_usage(reading, prices.upstream_url)
    if exchange.status in (200, None) and not (exchange.answered and reported):
        unread = Prompt(protocol=route.NAME, model="", messages=[]) if isinstance(route, Protocol) else None
        exchange.usage = _with_unreported(reported, reading, prompt or unread, exchange.request)
    if exchange.usage and exchange.usage.estimated:
        is_known = isinstance(route, Protocol) or not route.hides_tokens(model)
        exchange.cost = prices.cost(counts_of(exchange.usage), *models) if is_known else None
    elif exchange.usage:
        exchange.cost = bills.reported_cost(reading, prices, *models)


def _with_unreported(reported: Usage | None, reading: Reading, prompt: Prompt | None, body: bytes) -> Usage:
    """What a provider did not report, as for a stream that was cut, is billed all the same."""
    if prompt is None:  # no chat, and so no token rule
        return reported or Usage(len(body) // 4, 0)
    said = tokens.reply_tokens(reading.reply or Reply(), prompt) + tokens.text_tokens(prompt, reading.aside)
    if reported is None:
        return Usage(tokens.prompt_tokens(prompt) if prompt.messages else len(body) // 4, said)
    # A stream may open with a count of one.
    return replace(reported, completion=said, estimated=True) if reported.completion < said else reported


def _judge(exchange: Exchange, reading: Reading, route: Route) -> None:
    """Whether the provider answered, rejected the request, or failed."""
    status = exchange.status or 0
    # Clients hang up on a stream's last event, before its connection ends.
    if reading.complete and exchange.ending == "abandoned":
        exchange.ending = "complete"
    exchange.error = exchange.error or reading.error
    if 400 <= status < 500 and status not in _PROVIDERS_OWN_FAULTS:
        exchange.kind = "invalid"
    elif 200 <= status < 300 and not exchange.error:
        if route.is_answer(reading, exchange.response):
            exchange.kind = "turn"
        elif exchange.ending == "abandoned":
            exchange.error = "the client left before the reply had ended"
        elif reading.reply:
            exchange.error = "the stream ended before its last event"
        else:
            exchange.error = "the body is not a model's reply"
