"""A session for a user's program, which passes each exchange on and tells the user what needs telling."""

import sys
from collections.abc import Callable, Sequence

from arena.util.text import one_line, printable
from arena_gateway.capture import MCP, Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.protocols import PROTOCOLS, ROUTES, mcp
from arena_gateway.protocols.reading import object_at, text_at
from arena_gateway.server.session import Recorder, Session
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection


class Watched(Session):
    def __init__(
        self,
        source: Source,
        secrets: Sequence[str],
        recorders: Sequence[Recorder],
        explain_miss: Callable[[Exchange], str],
        cannot_record: Callable[[], object],
    ) -> None:
        super().__init__(source, self._record, secrets)
        self.failures: list[str] = []  # of the requests that are no chat, and so in no conversation's verdict
        self._recorders, self._explain_miss, self._cannot_record = recorders, explain_miss, cannot_record
        self._said: set[str] = set()
        self._is_on_a_terminal = sys.stderr.isatty()

    def _begin(self, connection: Connection) -> Exchange:
        if self._cannot_record():  # or a provider would be paid for what is then lost
            raise ApiError("The gateway cannot write its recording.", status=507)
        return super()._begin(connection)

    def _record(self, position: int, exchange: Exchange) -> None:
        if self._is_on_a_terminal and (line := line_for(exchange)):
            print(f"{position + 1:>4} {printable(line)}", file=sys.stderr)
        if exchange.kind == "miss":
            print(printable(self._explain_miss(exchange)), file=sys.stderr)
        if exchange.kind in ("miss", "over_budget") and exchange.protocol not in PROTOCOLS:
            self.failures.append(exchange.error or "")
        if (hint := _hint(exchange)) and hint not in self._said:
            self._said.add(hint)
            print(printable(hint), file=sys.stderr)
        for record in self._recorders:
            record(position, exchange)


def line_for(exchange: Exchange) -> str | None:
    """None for what only keeps an MCP session going."""
    usage, reply = exchange.usage, exchange.reply
    what = ROUTES[exchange.protocol].model_of(exchange.request, exchange.path) or exchange.path
    if exchange.protocol == MCP:
        if not (question := mcp.question_in(exchange.request)):
            return None
        what = f"{question['method']} {text_at(object_at(question, 'params'), 'name')}"
    parts = [
        f"{exchange.protocol} {one_line(what, 40)}",
        str(exchange.status or "no reply"),
        f"{exchange.duration:.2f} s",
    ]
    parts += [f"{usage.prompt:,} + {usage.completion:,} tokens"] if usage else []
    parts += [f"${exchange.cost:.6f}"] if exchange.cost else []
    said = reply and (", ".join(f"{call.name}()" for call in reply.calls) or reply.text)
    return "  ".join([*parts, one_line(exchange.error or said or "", 60)]).rstrip()


def _hint(exchange: Exchange) -> str | None:
    """A client may swallow these errors, or show them without their cause."""
    if exchange.kind == "over_budget" or (
        exchange.status == 404 and exchange.kind == "invalid" and not exchange.real
    ):
        return exchange.error
    if exchange.first_byte is None or exchange.protocol not in PROTOCOLS:
        return None
    if exchange.status == 404:
        return "The provider answered 404. Check the model's name, and that --upstream ends in /v1."
    return (
        "The provider refused the key. --key-env NAME gives it the one in that variable."
        if exchange.status == 401
        else None
    )
