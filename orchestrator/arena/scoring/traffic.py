"""Scores a program's conversations, of which nothing is known but the wire and how the program ended."""

from collections.abc import Iterable
from typing import get_args

from msgspec.structs import asdict, replace

from arena.records import Outcome, Score, Split
from arena.scoring import cost
from arena.scoring.case import Case
from arena.scoring.losses import feedback
from arena.scoring.totals import hash_requests, with_totals
from arena.scoring.verdict import verdict
from arena.transcript import Transcript
from arena.transcript.conversation import Conversation
from arena_gateway.capture import Exchange
from arena_worker.job import Result

_NEARBY = 100  # requests


class ScoredTraffic:
    def __init__(self, recorded: Score, exchanges: Iterable[Exchange]) -> None:
        """`recorded` has the totals, and how the program ended."""
        self.transcript = Transcript.of(exchanges)
        cases = enumerate(_cases(self.transcript), 1)
        # A conversation's item is its number.
        self.conversations = [_score(case, recorded, str(number)) for number, case in cases]
        self.whole = _with_conversations(recorded, self.conversations)
        # As it is judged with no regard to its conversations.
        self.program = self.whole
        if self.whole.outcome != "harness_error":
            self.program = replace(self.whole, outcome=recorded.outcome, cause=recorded.cause)

    def conversation(self, score: Score) -> Conversation:
        return self.transcript.conversations[int(score.item) - 1]

    def exchanges(self, score: Score) -> list[Exchange]:
        """Those of a conversation, as they were recorded."""
        return [request.recorded for request in self.conversation(score).requests]


def _with_conversations(whole: Score, conversations: list[Score]) -> Score:
    """Traffic that ended well is as good as its worst conversation."""
    whole = replace(
        whole,
        bytes_by_source=sum((each.bytes_by_source for each in conversations), Split()),
        tokens_by_source=sum((each.tokens_by_source for each in conversations), Split()),
        tool_runs=None,
        wrong_effect=None,
        pauses=None,
    )
    worst = min(conversations, key=_rank, default=whole)
    if worst.outcome == "harness_error":  # it explains whatever the program did next
        return replace(whole, outcome=worst.outcome, cause=worst.cause)
    if whole.outcome not in ("passed", "failed") or _rank(worst) >= _rank(whole):
        return whole
    return replace(whole, outcome=worst.outcome, cause=f"in conversation {worst.item}, {worst.cause}")


def _rank(score: Score) -> int:
    return get_args(Outcome).index(score.outcome)


def _cases(transcript: Transcript) -> list[Case]:
    """One that ends short of an answer is given what began next, since it may have gone on there."""
    arrival = {request: number for number, request in enumerate(transcript.requests)}
    beginnings = {arrival[each.requests[0]]: each for each in transcript.conversations}

    def following(conversation: Conversation) -> list[Conversation]:
        last = conversation.requests[-1]
        if last.exchange.answered and not last.reply.calls:
            return []
        later = range(arrival[last] + 1, arrival[last] + _NEARBY)
        return [beginnings[number] for number in later if number in beginnings]

    return [Case(each, following(each)) for each in transcript.conversations]


def _score(case: Case, whole: Score, item: str) -> Score:
    exchanges, turns = [request.exchange for request in case.requests], case.conversation.turns
    outcome, cause = verdict(case, _ending(whole), feedback.audit(case))
    bytes_by_source, tokens_by_source = cost.by_source(case)
    score = Score(
        **asdict(whole.entry),
        arena=whole.arena,
        item=item,
        repeat=0,
        outcome=outcome,
        cause=cause,
        answer=turns[-1].answer if turns else None,
        bytes_by_source=bytes_by_source,
        tokens_by_source=tokens_by_source,
        tool_runs=None,
        wrong_effect=None,
        pauses=None,
        seconds=round(sum(exchange.duration for exchange in exchanges), 4),
        requests_hash=hash_requests(exchanges),
    )
    return with_totals(score, exchanges)


def _ending(recorded: Score) -> Result | None:
    if recorded.outcome == "raised":
        return Result("raised", error=recorded.cause)
    return None if recorded.exit_status is None else Result("answered")
