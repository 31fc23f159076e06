"""A trial's outcome: the first that applies."""

from arena.arenas.format.structured_answers import read_record, record_problem
from arena.records import Outcome
from arena.scoring import checks
from arena.scoring.losses import delegation, effects
from arena.scoring.losses.feedback import Audit
from arena.scoring.transcript import Transcript, excerpt
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.tools.values import has_values, same_json
from arena_worker.job import Result

Verdict = tuple[Outcome, str | None]


def verdict(transcript: Transcript, result: Result, audit: Audit) -> Verdict:
    task, answer = transcript.trial.task, result.answer or ""
    if miss := next((each.exchange for each in transcript.requests if each.exchange.kind == "miss"), None):
        return "harness_error", f"Replay miss. {miss.error}"
    if broken := next(
        (each.exchange for each in transcript.requests if each.exchange.kind == "broken"), None
    ):
        return "harness_error", f"The gateway failed: {broken.error}"
    last = transcript.requests[-1].exchange if transcript.requests else None
    if last and last.real and last.kind == "fault" and result.status in ("raised", "timed_out", "answered"):
        what = last.error or (f"status {last.status}" if last.status else "no reply in time")
        return "harness_error", f"Provider outage: {what}"
    if result.status == "paused":
        return "failed", f"it paused {len(transcript.pauses)} times, and would not go on"
    if result.status not in ("answered", "raised"):
        return result.status, result.error
    # An effect that must not happen matters more than whatever followed it.
    if forbidden := next(effects.forbidden_runs(transcript), None):
        return "failed", forbidden
    if result.status == "raised":
        if not transcript.requests or not _may_raise(transcript):
            return "raised", _with_rejection(transcript, result.error)
        if failure := checks.first_failure_of_error(task.item.checks, result.error or ""):
            return "failed", failure
        if task.item.expect == "either":  # its other checks are about the answer
            return "passed", None
    elif not transcript.requests:
        return "silent", "it answered without asking the model"
    elif task.item.expect != "any" and (loss := _lost(transcript, answer, audit)):
        return loss
    if (
        task.output_schema
        and result.status == "answered"
        and (flaw := record_problem(answer, task.output_schema))
    ):
        return "failed", f"it passed on a bad record: {flaw}"
    if failure := checks.first_failure(task.item.checks, answer, transcript):
        return "failed", failure
    return "passed", None


def _may_raise(transcript: Transcript) -> bool:
    expect = transcript.trial.task.item.expect
    last = transcript.requests[-1]
    # Whether a provider keeps a response that was cut is not known, so going on from one is no mistake.
    was_lost = PROTOCOLS[last.exchange.protocol].continued_a_lost_reply(last.exchange.response)
    is_its_mistake = last.exchange.kind == "invalid" and not was_lost
    if expect == "answer" or is_its_mistake:
        return False
    return expect == "any" or transcript.met_a_fault


def _lost(transcript: Transcript, answer: str, audit: Audit) -> Verdict | None:
    """What went missing in a trial that ended without an error."""
    last, final = transcript.requests[-1].exchange, transcript.final_reply
    if loss := next(iter([*audit.losses, *delegation.losses(transcript)]), None):
        return "silent", loss
    if last.reply and last.reply.quirks.cut:
        return "silent", f"it returned {excerpt(answer)} as if the reply had not been cut short"
    if not last.answered:
        return (
            "silent",
            f"it returned {excerpt(answer)} after the provider's error ({last.status or 'timeout'})",
        )
    if transcript.is_real:
        # Frameworks rightly parse a real model's text, and a forced answer is an answer. Only none is a loss.
        return None if answer.strip() else ("silent", "it returned no answer")
    if last.kind == "side" and not (final and _carries(answer, final.text or "")):
        return "failed", "it gave up: it withdrew the tools and forced an answer"
    if final is None:
        return "silent", f"it returned {excerpt(answer)} before the model had answered"
    if not final.fault and not _carries(answer, final.text or ""):
        return "silent", f"the model answered {excerpt(final.text or '')}, but it returned {excerpt(answer)}"
    if transcript.trial.task.item.expect == "error":
        return "failed", "it answered, where the item expects an error"
    return None


def _carries(answer: str, said: str) -> bool:
    if said.strip() in answer:
        return True
    try:
        # A record may be written out again, and may gain the defaults of its optional fields.
        returned, given = read_record(answer), read_record(said)
        if isinstance(given, dict):
            return isinstance(returned, dict) and has_values(returned, given)
        return same_json(given, returned)
    except ValueError:
        return False


def _with_rejection(transcript: Transcript, error: str | None) -> str | None:
    if transcript.requests and transcript.requests[-1].exchange.kind == "invalid":
        return f"it sent a request that the provider rejects. {error}"
    return error
