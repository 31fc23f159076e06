"""One JSON object a line, for each request."""

import json
from collections.abc import Iterator
from typing import TextIO

from msgspec.structs import asdict

from arena.records import Score
from arena.report.run_report import RunReport
from arena_gateway.capture import Exchange
from arena_gateway.protocols import PROTOCOLS, ROUTES
from arena_gateway.protocols.reading import load

_FIELDS = (
    "protocol",
    "method",
    "path",
    "query",
    "status",
    "kind",
    "ending",
    "error",
    "cost",
    "started",
    "duration",
)


def write_exchanges(report: RunReport, out: TextIO) -> None:
    for score, conversation, number, exchange in _exchanges(report):
        usage, route = exchange.usage, ROUTES.get(exchange.protocol)
        row = {
            **asdict(score.entry),
            **{"arena": score.arena, "item": score.item, "repeat": score.repeat},
            **{"conversation": conversation, "number": number},
            **{name: getattr(exchange, name) for name in _FIELDS},
            "model": (route and route.model_of(exchange.request, exchange.path)) or None,
            "prompt_tokens": usage and usage.prompt,
            "completion_tokens": usage and usage.completion,
            "tokens_estimated": usage and usage.estimated,
            "request": _body(exchange.request),
            "response": _body(exchange.response),
        }
        print(json.dumps(row), file=out)  # in ASCII, so that no control character reaches a terminal


def _exchanges(report: RunReport) -> Iterator[tuple[Score, int | None, int, Exchange]]:
    if traffic := report.traffic:
        chats = enumerate(traffic.transcript.conversations, 1)
        places = {request: number for number, chat in chats for request in chat.requests}
        numbers = (places[request] for request in traffic.transcript.requests)
        for number, exchange in enumerate(report.store.exchanges(), 1):
            yield traffic.whole, next(numbers) if exchange.protocol in PROTOCOLS else None, number, exchange
        return
    for score in report.scores:
        capture, _ = report.evidence(score)
        in_order = sorted([*capture.exchanges, *capture.mcp_exchanges], key=lambda each: each.started)
        yield from ((score, None, number, exchange) for number, exchange in enumerate(in_order, 1))


def _body(body: bytes) -> object:
    return load(body) or body.decode(errors="replace")
