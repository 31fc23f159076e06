"""Pairs a program's conversations by what they say, since concurrent ones arrive in any order."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from arena.compare.rules.evidence import Evidence
from arena.compare.rules.pairing import Group
from arena.records import Score


def _user_texts(conversation: Evidence) -> tuple[str, ...]:
    pieces = (piece for request in conversation.requests or [] for piece in request)
    return tuple(dict.fromkeys(piece.text for piece in pieces if piece.source == "user"))


def _replies(conversation: Evidence) -> tuple[str, ...]:
    return tuple(reply.meaning for reply in conversation.replies or [])


def _opening(conversation: Evidence) -> Hashable:
    return tuple((conversation.requests or [])[:1])


# The closest first. Each pairs some of what those before it left.
_LIKENESSES: list[Callable[[Evidence], Hashable]] = [
    lambda each: (tuple(each.requests or []), _replies(each)),
    lambda each: (_user_texts(each), _replies(each)),
    _opening,
    _user_texts,
    lambda each: _user_texts(each)[:1],
    _replies,
]


def pair_conversations(whole: Group, volatile: list[str]) -> Group:
    group = Group(whole.label, whole.arena, whole.before, whole.after)
    earlier, later = (
        {score.item: Evidence(side, score, volatile) for score in side.conversations or []}
        for side in (whole.before, whole.after)
    )
    for likeness in _LIKENESSES:
        waiting: defaultdict[Hashable, deque[Score]] = defaultdict(deque)
        for old in earlier.values():
            waiting[likeness(old)].append(old.score)
        for new in list(later.values()):
            if (key := likeness(new)) and waiting[key]:
                group.pairs.append((earlier.pop(waiting[key].popleft().item).score, new.score))
                del later[new.score.item]
    group.missing, group.added = ([each.score for each in side.values()] for side in (earlier, later))
    if len(group.missing) == len(group.added) == 1:
        group.pairs.append((group.missing.pop(), group.added.pop()))
    group.pairs.sort(key=lambda pair: int(pair[1].item))
    return group
