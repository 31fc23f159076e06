"""Lets a client that was handed one conversation's reply go on as another conversation did.

Two replies are twins if their requests are alike and they make the same calls: only their ids and words
differ. Two requests are alike if they differ only in which of two twins they echo.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from arena_gateway.capture import Exchange
from arena_gateway.protocols import PROTOCOLS, ROUTES
from arena_gateway.protocols.reading import load
from arena_gateway.sources.replay.echoes import Echo, Said, leaves, split_echoes
from arena_gateway.sources.replay.renaming import Renames, rename, rename_in_reply
from arena_gateway.sources.replay.same_request import Key, Keys

# Gives the key of a body, were it sent where an exchange's request was.
KeyOf = Callable[[Exchange, bytes], Key]


@dataclass(eq=False)
class _Reply:
    exchange: Exchange
    said: Said
    history: list[str] = field(default_factory=list)  # the ids of its conversation, its own last
    eldest: "_Reply | None" = None  # of its twins and itself
    echoed_as: set[Key] = field(default_factory=set)  # in the recording
    # As its client has them. None: as they were recorded.
    history_as_sent: list[str] | None = None
    said_as_sent: Said | None = None


@dataclass
class _Echoed:
    echo: Echo
    key: Key
    replies: list[_Reply]  # that it may be an echo of


@dataclass
class _Request:
    shape: Key  # without its echoes, and with a number for each id
    echoes: list[_Echoed]
    ids: list[str]


@dataclass(frozen=True)
class Match:
    key: Key  # of the recorded request
    renames: Renames = field(default_factory=dict)  # from its conversation's ids to the client's
    ids: Sequence[str] = ()  # the client's
    copies: int = 1  # how many clients were handed the replies that it echoes, and so may send it


class Twins:
    def __init__(
        self, recorded: Sequence[tuple[Key, Exchange]], key_of: KeyOf, handed: Container[int]
    ) -> None:
        """`handed` has the identities of the recorded exchanges that have been played, now and later."""
        self._key_of = key_of
        self._handed = handed
        self._replies: dict[int, _Reply] = {}
        self._marked: defaultdict[str, list[_Reply]] = defaultdict(list)
        self._requests: dict[Key, _Request] = {}
        self._shaped: defaultdict[Key, list[Key]] = defaultdict(list)
        self._shapes = Keys()
        self._eldest: defaultdict[tuple[Key, object], list[tuple[_Request, _Reply]]] = defaultdict(list)
        for key, exchange in recorded:
            self._add(key, exchange)

    def matches(self, sent: Exchange, key: Key) -> Iterator[Match]:
        """The recorded requests that are like the one that was sent, that very one first."""
        request = self._read(sent, is_sent=True)
        copies = min((len(each.replies) for each in request.echoes if each.replies), default=1)
        shaped = [other for shape in self._shapes.like(request.shape) for other in self._shaped[shape]]
        for other in dict.fromkeys([key, *shaped] if key in self._requests else shaped):
            recorded = self._requests[other]
            if other == key or self._are_alike(request, recorded, sent):
                are_paired = len(recorded.ids) == len(request.ids)  # not if it echoes an unplayed reply
                renames = dict(zip(recorded.ids, request.ids, strict=True)) if are_paired else {}
                yield Match(other, renames, request.ids, copies)

    def hand_out(self, recorded: Exchange, match: Match) -> Exchange:
        """The exchange with the client's ids in place of those that it was never given."""
        reply = self._replies.get(id(recorded))
        own = [reply.said.id, *reply.said.call_ids] if reply else []
        renames = {**match.renames, **{each: each for each in own}}
        is_as_recorded = all(old == new for old, new in renames.items())
        played = recorded if is_as_recorded else rename_in_reply(recorded, renames)
        if reply:
            reply.history_as_sent = [*match.ids, *own]
        if reply and played.response != recorded.response:
            reply.said_as_sent = _said(played)
            reply.echoed_as = {(name, rename(echo, renames)) for name, echo in reply.echoed_as}
            for mark in reply.said_as_sent.marks - reply.said.marks:
                self._marked[mark].append(reply)
        return played

    def _add(self, key: Key, exchange: Exchange) -> None:
        request = self._read(exchange)
        for each in request.echoes:
            for echoed in each.replies:
                echoed.echoed_as.add(each.key)
        if key not in self._requests:
            self._requests[key] = request
            self._shaped[request.shape].append(key)
            self._shapes.add(request.shape, exchange.masked)
        if not exchange.answered or exchange.protocol not in PROTOCOLS:
            return
        said = _said(exchange)
        reply = self._replies[id(exchange)] = _Reply(exchange, said, [*request.ids, said.id, *said.call_ids])
        elders = self._eldest[request.shape, said.calls]
        twins = (elder for asked, elder in elders if self._are_alike(request, asked, exchange))
        reply.eldest = next(twins, reply)
        if reply.eldest is reply:
            elders.append((request, reply))
        for mark in said.marks:
            self._marked[mark].append(reply)

    def _read(self, exchange: Exchange, is_sent: bool = False) -> _Request:
        if (document := load(exchange.request)) is None:
            return _Request(self._key_of(exchange, exchange.request), [], [])
        rest, echoes = split_echoes(document, ROUTES[exchange.protocol])
        echoed, ids = [], []
        for echo in echoes:
            replies = self._sources_of(echo, is_sent)
            echoed.append(_Echoed(echo, self._echo_key(exchange, echo.parts), replies))
            for reply in replies[-1:]:
                history = (is_sent and reply.history_as_sent) or reply.history
                ids += history if echo.is_link else reply.said.call_ids
        numbers = {each: f"<id {number}>" for number, each in enumerate(ids)}
        return _Request(self._key_of(exchange, rename(msgspec.json.encode(rest), numbers)), echoed, ids)

    def _sources_of(self, echo: Echo, is_sent: bool) -> list[_Reply]:
        """The replies of which it repeats the most. A client can echo only what it has been handed."""
        counts = Counter(
            reply
            for text in dict.fromkeys(text for _, text in leaves(echo.parts))
            for reply in self._marked.get(text, ())
            if not is_sent or id(reply.exchange) in self._handed
        )
        most = max(counts.values(), default=0)
        return [reply for reply, count in counts.items() if count == most]

    def _are_alike(self, one: _Request, other: _Request, exchange: Exchange) -> bool:
        return len(one.echoes) == len(other.echoes) and all(
            first.key == second.key or self._echo_twins(first, second, exchange)
            for first, second in zip(one.echoes, other.echoes, strict=True)
        )

    def _echo_twins(self, sent: _Echoed, recorded: _Echoed, exchange: Exchange) -> bool:
        """Whether they echo twins, and `sent` does so as the recorded client did or would have done."""
        twins = {twin.eldest: twin for twin in recorded.replies}
        for reply in sent.replies:
            twin = twins.get(reply.eldest)
            if twin is None or (reply in recorded.replies and not reply.said_as_sent):
                continue
            if sent.key in reply.echoed_as:
                return True
            # If only one of them has words, say, the other's echo cannot show what becomes of words.
            is_telling = reply.said.texts.keys() == twin.said.texts.keys() or not reply.echoed_as
            expected = twin.said.reworded(recorded.echo, reply.said_as_sent or reply.said)
            if is_telling and sent.key == self._echo_key(exchange, expected):
                return True
        return False

    def _echo_key(self, exchange: Exchange, parts: object) -> Key:
        return self._key_of(exchange, msgspec.json.encode({"echo": parts}))


def _said(exchange: Exchange) -> Said:
    return Said.of(PROTOCOLS[exchange.protocol].read_reply(exchange.response), exchange.response)
