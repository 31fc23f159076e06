"""Replay: a request gets the recorded reply to that very request, or a loud miss."""

import asyncio
import re
from collections import defaultdict, deque

from msgspec.structs import replace

from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.cpu_limit import TooSlow
from arena_gateway.protocols import ROUTES
from arena_gateway.scripted import replies
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.playback import play
from arena_gateway.sources.replay.matching import canonical
from arena_gateway.sources.replay.nearest import difference
from arena_gateway.spec import Replay

_Key = tuple[str, bytes]  # the protocol, and the request's canonical form

_GRACE = 2.0  # seconds for which a client may stay longer than the recorded one did
_STAYED = "When this was recorded, the client left before the reply had ended. This time it stayed."


class ReplaySource:
    def __init__(self, replay: Replay) -> None:
        self._paced = replay.paced
        self._volatile = replay.volatile
        self._unplayed: defaultdict[_Key, deque[Exchange]] = defaultdict(deque)
        self._with_secrets: dict[_Key, re.Pattern[bytes]] = {}
        self._keys: dict[int, _Key] = {}  # by the identity of an abandoned exchange that is under way
        for exchange in replay.exchanges:
            if exchange.kind not in ("capped", "over_budget", "miss", "broken"):  # the gateway's own words
                route = ROUTES.get(exchange.protocol)
                key = exchange.protocol, canonical(exchange.request, self._volatile, route, exchange.path)
                self._unplayed[key].append(exchange)
                if exchange.masked:
                    self._with_secrets[key] = _with_any_secret(key[1], min(exchange.masked))

    def unplayed(self) -> int:
        """How many of the model's recorded replies no request has asked for."""
        return sum(exchange.answered for queue in self._unplayed.values() for exchange in queue)

    def begin(self, connection: Connection) -> Exchange:
        try:
            sent = canonical(connection.body, self._volatile, connection.protocol, connection.path)
            key = self._recorded_as((connection.protocol.NAME, sent))
        except TooSlow as error:
            return _miss(connection, f"This request cannot be looked up: {error}")
        if key not in self._unplayed:
            recorded = [body for protocol, body in self._unplayed if protocol == key[0]]
            sent = connection.masker.mask(key[1])
            how = difference(sent, recorded) if recorded else f"It holds no request on the protocol {key[0]}."
            return _miss(connection, f"This request is not in the recording. {how}")
        if not self._unplayed[key]:
            return _miss(connection, "This request has been sent more often than it was recorded.")
        found = self._unplayed[key].popleft()
        # Where the recording masks a secret, the client's own bytes may hold one that is not known here.
        exchange = replace(found, request=found.request if found.masked else connection.body)
        if exchange.ending == "abandoned":
            self._keys[id(exchange)] = key
        return exchange

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        if (key := self._keys.pop(id(exchange), None)) is None:
            await play(exchange, connection, self._paced)
            return
        try:
            async with asyncio.timeout(exchange.duration * 1.25 + _GRACE):
                await play(exchange, connection, self._paced)
        except TimeoutError:
            await self._answer_one_who_stayed(exchange, connection, self._unplayed[key])

    async def _answer_one_who_stayed(
        self, exchange: Exchange, connection: Connection, later: deque[Exchange]
    ) -> None:
        """It gets the reply that the recorded client got when it asked again."""
        if exchange.status is not None:  # a part has been sent, so all that is left is to break off
            exchange.kind, exchange.ending, exchange.error = "miss", "cut", _STAYED
            return
        while later and later[0].status is None:
            later.popleft()
        exchange.take_reply_of(later.popleft() if later else _miss(connection, _STAYED))
        await play(exchange, connection, self._paced)

    def _recorded_as(self, key: _Key) -> _Key:
        if key in self._unplayed:
            return key
        alike = (
            other
            for other, form in self._with_secrets.items()
            if other[0] == key[0] and form.fullmatch(key[1])
        )
        return max(alike, key=lambda other: len(self._unplayed[other]), default=key)


def _with_any_secret(request: bytes, shortest: int) -> re.Pattern[bytes]:
    """Matches the request with any one word in place of each masked secret, since a replay has other keys."""
    return re.compile(rb'[^\s"]+?'.join(map(re.escape, re.split(rb"\*{%d,}" % shortest, request))))


def _miss(connection: Connection, cause: str) -> Exchange:
    exchange = replies.refused(
        connection.protocol, connection.body, ApiError(cause, code="replay_miss"), "miss"
    )
    exchange.error = cause
    exchange.response_headers["x-should-retry"] = "false"
    return exchange
