"""Finds the text that a request told the model, and that its counterpart does not."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, takewhile

from arena.compare.text.sent import Piece, Request, Source
from arena.compare.text.words import Passage, read

_NEAREST = 32  # requests either side of its own place, among which a changed one's counterpart is sought
_FEWEST_TELLING_WORDS = 3  # fewer turn up elsewhere by chance
_MOST_SEARCHES = 500  # each reads the whole request. Once this many have failed, the rest are not made


@dataclass(frozen=True)
class LostText:
    source: Source
    passages: tuple[Passage, ...]

    @property
    def id(self) -> str:
        """The same for the same words in any trial, and for no others."""
        words = "".join(passage.words for passage in self.passages)
        return hashlib.blake2b(words.encode(), digest_size=4).hexdigest()

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)


def lost_text(old: list[Request], new: list[Request], settled: int | None = None) -> list[LostText]:
    """Only the first `settled` requests follow from replies that both sides had. None: all do."""
    settled = len(old) if settled is None else settled
    losses = chain(_in_settled(old[:settled], new), _in_later(old[settled:], new[settled:], new[:settled]))
    return list({loss.id: loss for loss in dict.fromkeys(losses)}.values())


def _in_settled(old: list[Request], new: list[Request]) -> Iterator[LostText]:
    pairs, unpaired = _counterparts(old, new)
    for was, now in pairs:
        yield from _lost(was, now)
    # What a request that is no longer made had to say may now be in any other.
    everything: Counter[Piece] = Counter()
    for request in new if unpaired else ():
        everything |= Counter(request)
    for was in unpaired:
        yield from _lost(was, tuple(everything.elements()))


def _in_later(old: list[Request], new: list[Request], settled: list[Request]) -> Iterator[LostText]:
    """After other replies, other text may only follow from them. Text that is simply gone does not."""
    known = _passages(chain.from_iterable(settled))
    by_path: defaultdict[Hashable, tuple[list[Request], list[Request]]] = defaultdict(lambda: ([], []))
    for side, requests in enumerate((old, new)):
        for request in requests:
            by_path[tuple(piece.calls for piece in _of(request, "assistant"))][side].append(request)
    for was, now in chain.from_iterable(_counterparts(*sides)[0] for sides in by_path.values()):
        parts = [(_of(was, "definition", "system"), _of(now, "definition", "system"))]
        if _calls(was) == _calls(now):
            parts.append((_of(was, "tool"), _of(now, "tool")))
        for earlier, later in parts:
            if not _passages(later).keys() - _passages(earlier).keys() - known.keys():
                rest = tuple((Counter(was) - Counter(earlier)).elements())
                moved_to = tuple((Counter(now) - Counter(later) - Counter(rest)).elements())
                yield from _lost(earlier, later + moved_to)


def _of(request: Request, *sources: Source) -> Request:
    return tuple(piece for piece in request if piece.source in sources)


def _calls(request: Request) -> list[str]:
    """Each turn's calls with their arguments, less what the model said before them."""
    turns = (piece for piece in request if piece.calls)
    return [read(f"\n{turn.text}".partition(f"\n{turn.calls[0]}\n")[2]).words for turn in turns]


def _counterparts(
    old: list[Request], new: list[Request]
) -> tuple[list[tuple[Request, Request]], list[Request]]:
    """Pairs requests by content, as some may be added, dropped or concurrent. Equal pairs are left out."""
    _, old, new = _pair_by(lambda request: request, old, new)
    pairs, old, new = _pair_by(lambda request: _of(request, "user", "assistant", "tool"), old, new)
    was, now = ([set(_passages(request)) for request in side] for side in (old, new))
    candidates = sorted(
        (len(was[i] ^ now[j]), abs(i - j), i, j)
        for i in range(len(old))
        for place in [i * len(new) // len(old)]
        for j in range(max(0, place - _NEAREST), min(len(new), place + _NEAREST))
    )
    unpaired, free = dict(enumerate(old)), dict(enumerate(new))
    for *_, i, j in candidates:
        if i in unpaired and j in free:
            pairs.append((unpaired.pop(i), free.pop(j)))
    return pairs, list(unpaired.values())


def _pair_by(
    key: Callable[[Request], Hashable], old: list[Request], new: list[Request]
) -> tuple[list[tuple[Request, Request]], list[Request], list[Request]]:
    """The pairs, and what is left of each side."""
    places: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for place, request in enumerate(new):
        places[key(request)].append(place)
    pairs, unpaired, free = [], [], dict(enumerate(new))
    for request in old:
        if waiting := places.get(key(request)):
            pairs.append((request, free.pop(waiting.popleft())))
        else:
            unpaired.append(request)
    return pairs, unpaired, list(free.values())


def _lost(was: Request, now: Request) -> Iterator[LostText]:
    opening = set(takewhile(lambda piece: piece.source != "assistant", was))
    for piece, passages in _sent_less_often(_without(was, now), _without(now, was)):
        # An instruction need be given only once. A result or a description belongs to its own call or tool.
        if piece.source == "system" or (piece.source == "user" and piece in opening):
            words = _words(now)
            given = _passages(_of(now, piece.source))
            passages = tuple(
                passage
                for passage in passages
                if passage.words not in given
                and not (len(passage.words.split()) >= _FEWEST_TELLING_WORDS and passage.words in words)
            )
        if passages:
            yield LostText(piece.source, passages)


def _without(request: Request, other: Request) -> Request:
    """The pieces that the other does not have word for word."""
    rest = Counter(request) - Counter(other)
    spare = Counter(read(piece.text).words for piece in (Counter(other) - Counter(request)).elements())
    kept = []
    for piece in rest.elements():
        spare[words := read(piece.text).words] -= 1
        if spare[words] < 0:
            kept.append(piece)
    return tuple(kept)


@lru_cache(maxsize=256)  # one edit shows in every request, and in every trial
def _sent_less_often(was: Request, now: Request) -> list[tuple[Piece, tuple[Passage, ...]]]:
    """Occurrences are counted, or a result of `17` would be found in the question that holds a 17."""
    old_words, new_words = _words(was), _words(now)
    spare = _passages(now)
    found, failures = [], 0
    for piece in was:
        lost = []
        for passage in read(piece.text).passages:
            words = passage.words
            spare[words] -= 1
            if spare[words] >= 0:
                continue
            if failures >= _MOST_SEARCHES or new_words.count(words) < old_words.count(words):
                failures += 1
                lost.append(passage)
        if lost:
            found.append((piece, tuple(lost)))
    return found


def _words(pieces: Iterable[Piece]) -> str:
    return "".join(read(piece.text).words for piece in pieces)


def _passages(pieces: Iterable[Piece]) -> Counter[str]:
    return Counter(passage.words for piece in pieces for passage in read(piece.text).passages)
