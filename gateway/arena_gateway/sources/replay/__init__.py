"""Replay: a request gets the recorded reply to that very request, or a loud miss."""

import asyncio
from collections import Counter, defaultdict, deque

from msgspec.structs import replace

from arena_gateway.capture import MCP, OUR_OWN, Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.cpu_limit import TooSlow
from arena_gateway.protocols import ROUTES
from arena_gateway.scripted import replies
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.playback import play
from arena_gateway.sources.replay.matching import canonical
from arena_gateway.sources.replay.nearest import difference
from arena_gateway.sources.replay.same_request import Key, Keys
from arena_gateway.sources.replay.twins import Match, Twins
from arena_gateway.spec import Replay

_GRACE = 2.0  # seconds for which a client may stay longer than the recorded one did
_STAYED = "When this was recorded, the client left before the reply had ended. This time it stayed."


class ReplaySource:
    def __init__(self, replay: Replay, explains: bool = True) -> None:
        """Without `explains`, a miss does not look for the nearest request, which takes time."""
        self._paced = replay.paced
        self._explains = explains
        self._volatile = replay.volatile
        self._recorded = [
            (self._key_of(exchange, exchange.request), exchange)
            for exchange in replay.exchanges
            if exchange.kind not in OUR_OWN and exchange.protocol != MCP
        ]
        self._keys = Keys()
        self._unplayed: defaultdict[Key, deque[Exchange]] = defaultdict(deque)
        for key, exchange in self._recorded:
            self._keys.add(key, exchange.masked)
            self._unplayed[key].append(exchange)
        self._recorded_answers = Counter(key for key, exchange in self._recorded if exchange.answered)
        self._has_twins = any(count > 1 for count in self._recorded_answers.values())
        self._twins: Twins | None = None  # made when first needed, since it reads the whole recording
        self._handed: set[int] = set()  # the identities of the recorded exchanges that have been played
        self._answers: Counter[Key] = Counter()  # by the request that was sent
        self._abandoned: dict[int, Match] = {}  # by the identity of such an exchange that is under way

    def unplayed(self) -> int:
        """How many of the model's recorded replies no request has asked for."""
        return sum(exchange.answered for queue in self._unplayed.values() for exchange in queue)

    def left(self) -> int:
        """The same, with the errors."""
        return sum(map(len, self._unplayed.values()))

    def begin(self, connection: Connection) -> Exchange:
        sent = Exchange(
            protocol=connection.protocol.NAME,
            kind="miss",
            method=connection.method,
            path=connection.path,
            query=connection.query,
            request=connection.body,
        )
        try:
            key = self._key_of(sent, sent.request)
            key = max(self._keys.like(key), key=lambda other: len(self._unplayed[other]), default=key)
            matches = self._matches(sent, key)
        except (TooSlow, RecursionError) as error:
            return miss(connection, f"This request cannot be looked up: {error}")
        if not matches:
            recorded = [body for protocol, body in self._unplayed if protocol == key[0] and self._explains]
            masked = connection.masker.mask(key[1])
            how = (
                difference(masked, recorded) if recorded else f"It holds no request on the protocol {key[0]}."
            )
            return miss(connection, f"This request is not in the recording. {how}")
        match = next((match for match in matches if self._has_a_reply(match, key)), None)
        if match is None:
            return miss(connection, "This request has been sent more often than it was recorded.")
        found = self._take(match)
        self._answers[key] += found.answered
        # Where the recording masks a secret, the client's own bytes may hold one that is not known here.
        exchange = replace(found, request=found.request if found.masked else connection.body)
        if exchange.ending == "abandoned":
            self._abandoned[id(exchange)] = match
        return exchange

    async def deliver(self, exchange: Exchange, connection: Connection) -> None:
        if (match := self._abandoned.pop(id(exchange), None)) is None:
            await play(exchange, connection, self._paced)
            return
        try:
            async with asyncio.timeout(exchange.duration * 1.25 + _GRACE):
                await play(exchange, connection, self._paced)
        except TimeoutError:
            await self._answer_one_who_stayed(exchange, connection, match)

    async def _answer_one_who_stayed(self, exchange: Exchange, connection: Connection, match: Match) -> None:
        """It gets the reply that the recorded client got when it asked again."""
        if exchange.status is not None:  # a part has been sent, so all that is left is to break off
            exchange.kind, exchange.ending, exchange.error = "miss", "cut", _STAYED
            return
        later = self._unplayed[match.key]
        while later and later[0].status is None:
            later.popleft()
        exchange.take_reply_of(self._take(match) if later else miss(connection, _STAYED))
        await play(exchange, connection, self._paced)

    def _key_of(self, exchange: Exchange, body: bytes) -> Key:
        if route := ROUTES.get(exchange.protocol):
            body = route.text_for_matching(body, exchange.method, exchange.path, exchange.query)
        return exchange.protocol, canonical(body, self._volatile, route, exchange.path)

    def _matches(self, sent: Exchange, key: Key) -> list[Match]:
        if self._twins is None and self._has_twins and not self._unplayed.get(key):
            self._twins = Twins(self._recorded, self._key_of, self._handed)
        if self._twins:
            return list(self._twins.matches(sent, key))
        return [Match(key)] if key in self._unplayed else []

    def _has_a_reply(self, match: Match, sent: Key) -> bool:
        """A request that is sent once too often must not use up the replies of its twin."""
        most = max(self._recorded_answers[match.key], match.copies)
        return bool(self._unplayed[match.key]) and (match.key == sent or self._answers[sent] < most)

    def _take(self, match: Match) -> Exchange:
        found = self._unplayed[match.key].popleft()
        self._handed.add(id(found))
        return self._twins.hand_out(found, match) if self._twins else found


def miss(connection: Connection, cause: str) -> Exchange:
    exchange = replies.refused(
        connection.protocol, connection.body, ApiError(cause, code="replay_miss"), "miss"
    )
    exchange.error = cause
    exchange.response_headers["x-should-retry"] = "false"
    return exchange
