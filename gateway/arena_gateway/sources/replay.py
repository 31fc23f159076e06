"""Replay: a request gets the recorded reply to that very request, or a loud miss."""

import contextlib
import difflib
import heapq
import re
from collections import defaultdict, deque
from itertools import islice, takewhile

import msgspec
from msgspec.structs import replace

from arena_gateway import replies
from arena_gateway.capture import Exchange
from arena_gateway.client import Client
from arena_gateway.conversation import Refusal
from arena_gateway.matching import canonical, without_volatile
from arena_gateway.patience import TooSlow
from arena_gateway.sources.playback import play
from arena_gateway.spec import Replay

_MOST_CANDIDATES = 500  # for the nearest request, by their length
_MOST_DIFF_LINES = 30
_LONGEST_DIFF_LINE = 240
_MOST_COMPARED_LINES = 2000  # difflib takes quadratic time or worse, and the whole gateway would wait
_LARGEST_INDENTED_BODY = 2**18  # indenting makes a deeply nested one hundreds of times longer


class ReplaySource:
    def __init__(self, replay: Replay) -> None:
        self._paced = replay.paced
        self._volatile = replay.volatile
        self._unplayed: defaultdict[tuple[str, bytes], deque[Exchange]] = defaultdict(deque)
        for exchange in replay.exchanges:
            if exchange.kind not in ("capped", "over_budget", "miss"):  # those were the gateway's own words
                self._unplayed[exchange.protocol, self._canonical(exchange.request)].append(exchange)

    def begin(self, client: Client) -> Exchange:
        try:
            key = client.protocol.NAME, self._canonical(client.body)
        except TooSlow as error:
            return _miss(client, f"This request cannot be looked up: {error}")
        if queue := self._unplayed.get(key):
            return replace(queue.popleft(), request=client.body)
        if key in self._unplayed:
            return _miss(client, "This request has been sent more often than it was recorded.")
        return _miss(client, f"This request is not in the recording. {self._difference(*key)}")

    async def deliver(self, exchange: Exchange, client: Client) -> None:
        await play(exchange, client, self._paced)

    def _canonical(self, body: bytes) -> bytes:
        return canonical(without_volatile(body, self._volatile))

    def _difference(self, protocol: str, request: bytes) -> str:
        bodies = (body for name, body in self._unplayed if name == protocol)
        candidates = heapq.nsmallest(_MOST_CANDIDATES, bodies, key=lambda body: abs(len(body) - len(request)))
        recorded = list(map(_lines, candidates))
        if not recorded:
            return f"It holds no request on the protocol {protocol}."
        sent = _lines(request)
        distinct = set(sent)
        nearest = min(recorded, key=lambda lines: len(distinct.symmetric_difference(lines)))
        same = sum(1 for _ in takewhile(bool, map(str.__eq__, nearest, sent)))
        compared = slice(max(0, same - 1), same + _MOST_COMPARED_LINES)
        diff = difflib.unified_diff(nearest[compared], sent[compared], "recorded", "sent", n=1, lineterm="")
        shown = [line[:_LONGEST_DIFF_LINE] for line in islice(diff, _MOST_DIFF_LINES)]
        if max(len(nearest), len(sent)) > compared.stop:
            shown.append(f"Only {_MOST_COMPARED_LINES:,} lines were compared, from the first that differs.")
        return "\n".join(["It differs from the nearest one in:", *shown])


def _miss(client: Client, cause: str) -> Exchange:
    exchange = replies.refused(client.protocol, client.body, Refusal(cause, code="replay_miss"), "miss")
    exchange.error = cause
    exchange.response_headers["x-should-retry"] = "false"
    return exchange


def _lines(body: bytes) -> list[str]:
    text = body.replace(b',"', b',\n"')
    if len(body) <= _LARGEST_INDENTED_BODY:
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            text = msgspec.json.format(body, indent=1)
    # Prompts are long strings. Cut at their sentences, a change shows wherever it is.
    return re.split(r"\n|(?<=\\n)|(?<=\. )", text.decode(errors="replace"))
