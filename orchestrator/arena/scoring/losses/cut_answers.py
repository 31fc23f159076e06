"""What became of an answer that the model left unfinished or empty."""

from arena.records import Reaction
from arena.scoring.case import TrialCase
from arena.transcript.requests import Request
from arena.util.text import holds
from arena_gateway.scripted.truncation import cut_short
from arena_worker.job import Result


def reaction(case: TrialCase, result: Result) -> Reaction | None:
    bad = [request for request in case.requests if _is_short_of_an_answer(request)]
    if not bad or result.status not in ("answered", "raised"):
        return None
    if result.status == "raised":
        return "raises"
    if bad[-1] is case.requests[-1]:
        return "flagged" if result.flag else "unmarked"
    return "keeps only the last part" if lost_start(case, result.answer or "") else "asks again"


def lost_start(case: TrialCase, answer: str) -> str | None:
    """The start of the answer, if a scripted model went on from a cut and only the rest was returned."""
    final = case.final_reply
    for request in case.requests if final and not case.is_real else []:
        if request.is_cut and not request.reply.calls:
            start = cut_short(request.reply).text or ""
            if final and start + (final.text or "") == request.reply.text and not holds(answer, start):
                return start
    return None


def _is_short_of_an_answer(request: Request) -> bool:
    reply = request.exchange.reply
    return reply is not None and not reply.calls and (request.is_cut or not reply.text)
