"""What is known of one trial, and whether two trials had the same replies from the model."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from operator import eq

from arena.compare.sides import Side
from arena.compare.text.sent import Request, read_outline, repeated_replies
from arena.records import Score
from arena.report.trial.outline import ReplyMark, meaning_of
from arena_gateway.conversation import Reply


@dataclass
class Evidence:
    """Read only when a rule asks for it. None: the side does not keep it."""

    side: Side
    score: Score
    volatile: Collection[str]  # the patterns of both sides

    @cached_property
    def requests(self) -> list[Request] | None:
        if (outline := self.side.outline(self.score)) is None:
            return None
        masked = self.side.manifest.volatile(self.score.framework)
        return read_outline(outline, [pattern for pattern in self.volatile if pattern not in masked])

    @cached_property
    def replies(self) -> list[ReplyMark] | None:
        return self.side.replies(self.score)

    @property
    def mode(self) -> str:
        return self.side.manifest.settings.mode

    @property
    def is_conversation(self) -> bool:
        return self.side.program is not None and self.score.item != self.side.program.item

    def has_the_requests_of(self, other: "Evidence") -> bool:
        own = self.side.requests_hash(self.score)
        return bool(own) and own == other.side.requests_hash(other.score)

    def says_the_same_as(self, other: "Evidence") -> bool | None:
        """But for volatile text, and the order of a batch's results. None: a side keeps no requests."""
        if self.requests is None or other.requests is None:
            return None
        return list(map(sorted, self.requests)) == list(map(sorted, other.requests))


def shared_replies(old: Evidence, new: Evidence) -> int | None:
    """How many replies came before the first that differs. None: none differs, as far as both trials went."""
    # A script gives its tasks to a program's conversations as they arrive.
    is_scripted = old.mode == new.mode == "mock" and not (old.is_conversation or new.is_conversation)
    if is_scripted or not (_asked_the_model(old.score) and _asked_the_model(new.score)):
        return None
    if old.replies is None or new.replies is None:
        return None if _seem_answered_alike(old, new) else 0
    was, now = ([reply.meaning for reply in side] for side in (old.replies, new.replies))
    shared = sum(takewhile(bool, map(eq, was, now)))
    if shared == min(len(was), len(now)) or Counter(was) == Counter(now):  # concurrent, in another order
        return None
    # A replay may leave out any part of its recording.
    fewer, more = map(Counter, sorted((old.replies, new.replies), key=len))
    return None if "replay" in (old.mode, new.mode) and fewer <= more else shared


def _asked_the_model(score: Score) -> bool:
    return bool(score.attempts or score.llm_calls)


def _seem_answered_alike(old: Evidence, new: Evidence) -> bool:
    """For a baseline that keeps no replies: by their size, the answer, and what requests repeat of them."""
    was, now = old.score, new.score
    if (was.llm_calls, was.completion_tokens) != (now.llm_calls, now.completion_tokens):
        return _stops_short_of(new, old) or _stops_short_of(old, new)
    if was.answer != now.answer and not (_ends_with(new, was.answer) or _ends_with(old, now.answer)):
        return False
    if old.requests is None or new.requests is None:
        return bool(was.completion_tokens) and was.prompt_tokens == now.prompt_tokens
    earlier, later = (
        {piece for request in side for piece in request if piece.source == "assistant"}
        for side in (old.requests, new.requests)
    )
    return earlier <= later or later <= earlier


def _stops_short_of(trial: Evidence, longer: Evidence) -> bool:
    """Whether its replies are the first of those that the other's requests repeat."""
    if trial.replies is None or trial.score.llm_calls >= longer.score.llm_calls:
        return False
    repeated = map(meaning_of, repeated_replies(longer.side.outline(longer.score) or []))
    return [reply.meaning for reply in trial.replies] == list(islice(repeated, len(trial.replies)))


def _ends_with(trial: Evidence, answer: str | None) -> bool:
    return bool(trial.replies and answer and trial.replies[-1].meaning == meaning_of(Reply(answer)))
