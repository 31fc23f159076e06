"""A conversation's outcome: the first that applies."""

from arena.arenas.format.structured_answers import read_record, record_problem
from arena.records import Outcome
from arena.scoring import checks
from arena.scoring.case import Case, TrialCase
from arena.scoring.losses import cut_answers, delegation, effects
from arena.scoring.losses.feedback import Audit
from arena.scoring.losses.last_calls import may_go_on_in
from arena.util.text import excerpt
from arena_gateway.capture import Exchange
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.tools.values import has_values, same_json
from arena_worker.job import Result

Verdict = tuple[Outcome, str | None]

_OURS = {"miss": "Replay miss. {}", "broken": "The gateway failed: {}", "over_budget": "{}"}


def verdict(case: Case, result: Result | None, audit: Audit) -> Verdict:
    """`result` is how the agent ended. That is not known of a client of `arena serve`."""
    for exchange in (request.exchange for request in case.requests):
        if exchange.kind in _OURS:
            return "harness_error", _OURS[exchange.kind].format(exchange.error)
    if isinstance(case, TrialCase) and result:
        return _with_expectations(case, result, audit)
    return _by_the_wire(case, result, audit)


def _by_the_wire(case: Case, result: Result | None, audit: Audit) -> Verdict:
    """What the program printed is not known, so a bad last reply is a failure and no proof of silence."""
    last = case.requests[-1]
    loss, bad_end = next(iter(audit.losses), None), _bad_end(case)
    if (loss or bad_end) and result and result.status == "raised":
        return "raised", _with_rejection(case, result.error)
    if loss and (result or any(call not in last.reply.calls for call in audit.unheard)):
        return "silent", loss
    if bad_end and any(may_go_on_in(case.conversation, other) for other in case.following):
        return "unknown", f"it ended {bad_end}, and may have gone on in another conversation"
    if bad_end and (last.exchange.cancelled or (last.exchange.real and last.exchange.ending == "abandoned")):
        return (
            "unknown",
            "the client left before the reply had ended, at a timeout or because its user cancelled",
        )
    if bad_end:
        return "failed", f"it ended {bad_end}"
    if loss:
        return "unknown", f"the recording ends before the result of {last.reply.calls[0].name}"
    return ("unknown", audit.doubts[0]) if audit.doubts else ("passed", None)


def _bad_end(case: Case) -> str | None:
    """How the last request fell short of a whole reply."""
    last = case.requests[-1]
    if last.is_cut:
        return "as if the reply had not been cut short"
    if not last.exchange.answered:
        return f"after the provider's error ({last.exchange.status or 'timeout'})"
    return None if last.reply.text or last.reply.calls else "before the model had answered"


def _with_expectations(case: TrialCase, result: Result, audit: Audit) -> Verdict:
    task, answer = case.trial.task, result.answer or ""
    last = case.requests[-1].exchange if case.requests else None
    if last and last.real and last.kind == "fault" and result.status in ("raised", "timed_out", "answered"):
        what = last.error or (f"status {last.status}" if last.status else "no reply in time")
        return "harness_error", f"Provider outage: {what}"
    if result.status == "paused":
        return "failed", f"it paused {len(case.pauses)} times, and would not go on"
    if result.status == "timed_out" and last and _was_left_waiting(last):
        return "slow", f"it was still waiting for the provider. {result.error}"
    if result.status == "timed_out" and case.awaits_mcp and not any(effects.forbidden_runs(case)):
        return "slow", f"it was still waiting for an MCP call that had failed. {result.error}"
    if result.status not in ("answered", "raised", "cancelled"):
        return result.status, result.error
    # An effect that must not happen matters more than whatever followed it.
    if forbidden := next(effects.forbidden_runs(case), None):
        return "failed", str(forbidden)
    if result.status == "cancelled":
        return _cancelled(case, audit)
    error = _reported_error(case, result)
    if error is not None:
        if not case.requests or not _may_raise(case):
            return "raised" if result.status == "raised" else "flagged", _with_rejection(case, error)
        if failure := checks.first_failure_of_error(task.item.checks, error):
            return "failed", failure
        if task.item.expect == "either":  # its other checks are about the answer
            return "passed", None
    elif not case.requests:
        return "silent", "it answered without asking the model"
    elif task.item.expect != "any" and (loss := _lost(case, answer, audit)):
        if loss[0] == "silent" and result.flag and _is_about_the_last_reply(case, audit):
            return "flagged", f"it returned {excerpt(answer)}, with the flag {result.flag}"
        return loss
    refusals = (request.reply.text or "" for request in case.requests if request.reply.quirks.refusal)
    is_a_record = error is None and not any(refusal in answer for refusal in refusals)
    if task.output_schema and is_a_record and (flaw := record_problem(answer, task.output_schema)):
        return "failed", f"it passed on a bad record: {flaw}"
    if failure := checks.first_failure(task.item.checks, answer, case):
        return "failed", failure
    return "passed", None


def _cancelled(case: TrialCase, audit: Audit) -> Verdict:
    """There is no answer to judge. Nor can the model have heard of a tool that was still running."""
    running = case.requests[-1].reply.calls
    if audit.losses and not all(call in running for call in audit.unheard):
        return "silent", audit.losses[0]
    failure = checks.first_failure(case.trial.task.item.checks, "", case)
    return ("failed", failure) if failure else ("passed", None)


def _reported_error(case: TrialCase, result: Result) -> str | None:
    """Some frameworks never raise. Where the provider or the connection failed, their flag is their error."""
    if result.status == "raised":
        return result.error or ""
    if not (result.flag and case.requests):
        return None
    reply = case.requests[-1].exchange.reply
    if reply and reply.quirks.omit != "choices" and reply.quirks.cut not in ("reset", "stall", "error"):
        return None
    return ": ".join(filter(None, [result.flag, result.answer]))


def _was_left_waiting(last: Exchange) -> bool:
    """Whether the script had stopped answering, so that the framework's own timeout may yet have come."""
    return last.kind == "fault" and (
        last.status is None or bool(last.reply and last.reply.quirks.cut == "stall")
    )


def _is_about_the_last_reply(case: TrialCase, audit: Audit) -> bool:
    """A flag tells how the run ended, and excuses nothing that was lost before."""
    last = case.requests[-1]
    is_bad = _bad_end(case) or last.reply.quirks.refusal or any(call.fault for call in last.reply.calls)
    is_only_loss = len(audit.losses) == sum(call in last.reply.calls for call in audit.unheard)
    return bool(is_bad) and is_only_loss


def _may_raise(case: TrialCase) -> bool:
    expect = case.trial.task.item.expect
    last = case.requests[-1]
    # Whether a provider keeps a response that was cut is not known, so going on from one is no mistake.
    was_lost = PROTOCOLS[last.exchange.protocol].continued_a_lost_reply(last.exchange.response)
    is_its_mistake = last.exchange.kind == "invalid" and not was_lost
    if expect == "answer" or is_its_mistake:
        return False
    return expect == "any" or case.met_a_fault


def _lost(case: TrialCase, answer: str, audit: Audit) -> Verdict | None:
    """What went missing in a trial that ended without an error."""
    last, final = case.requests[-1].exchange, case.final_reply
    if loss := next(iter([*audit.losses, *delegation.losses(case)]), None):
        return "silent", loss
    if (case.requests[-1].is_cut or not last.answered) and (bad_end := _bad_end(case)):
        return "silent", f"it returned {excerpt(answer)} {bad_end}"
    if case.is_real:
        # Frameworks rightly parse a real model's text, and a forced answer is an answer. Only none is a loss.
        return None if answer.strip() else ("silent", "it returned no answer")
    if last.kind == "side" and not (final and _carries(answer, final.text or "")):
        return "failed", "it gave up: it withdrew the tools and forced an answer"
    if final is None:
        return "silent", f"it returned {excerpt(answer)} before the model had answered"
    if (final.quirks.refusal or not final.fault) and not _carries(answer, final.text or ""):
        return "silent", f"the model answered {excerpt(final.text or '')}, but it returned {excerpt(answer)}"
    if start := cut_answers.lost_start(case, answer):
        return "silent", f"it had the model go on from {excerpt(start)}, and returned only the rest"
    if case.trial.task.item.expect == "error":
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


def _with_rejection(case: Case, error: str | None) -> str | None:
    if case.requests and case.requests[-1].exchange.kind == "invalid":
        return f"it sent a request that the provider rejects. {error}"
    return error
