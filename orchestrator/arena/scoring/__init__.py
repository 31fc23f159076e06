"""Scores a trial from what the gateway captured and what the worker returned. No I/O."""

from msgspec.structs import asdict

from arena.plan import Trial
from arena.records import Outcome, Score, ToolUse
from arena.scoring import checks, cost, feedback, invariants
from arena.scoring.transcript import Transcript, excerpt
from arena_gateway.capture import Capture
from arena_worker.job import Result

Verdict = tuple[Outcome, str | None]


def score_trial(trial: Trial, capture: Capture, legs: list[Result], seconds: float) -> Score:
    result = legs[-1]
    transcript = Transcript(trial, capture)
    audit = feedback.audit(transcript)
    outcome, cause = _verdict(transcript, result, audit)
    usages = [exchange.usage for exchange in capture.exchanges if exchange.usage]
    bytes_by_source, tokens_by_source = cost.by_source(transcript)
    return Score(
        **asdict(trial.key),
        outcome=outcome,
        cause=cause,
        notes=audit.notes,
        answer=result.answer,
        llm_calls=transcript.llm_calls,
        scripted_calls=trial.task.scripted_calls,
        attempts=len(capture.exchanges),
        request_bytes=sum(len(exchange.request) for exchange in capture.exchanges),
        prompt_tokens=sum(usage.prompt for usage in usages),
        completion_tokens=sum(usage.completion for usage in usages),
        tokens_estimated=any(usage.estimated for usage in usages),
        bytes_by_source=bytes_by_source,
        tokens_by_source=tokens_by_source,
        tool_runs=[ToolUse(run.name, run.arguments) for run in capture.tool_runs],
        breaches=invariants.breaches(transcript, audit),
        seconds=round(seconds, 4),
    )


def _verdict(transcript: Transcript, result: Result, audit: feedback.Audit) -> Verdict:
    item = transcript.trial.task.item
    if result.status == "paused":
        return "failed", "it paused again and again"
    if result.status not in ("answered", "raised"):
        return result.status, result.error
    if result.status == "raised":
        if item.expect == "answer" or not transcript.requests:
            return "raised", _with_rejection(transcript, result.error)
        if item.expect == "error" and not transcript.met_a_fault:
            return "raised", result.error
    elif not transcript.requests:
        return "silent", "it answered without asking the model"
    elif item.expect != "any" and (verdict := _lost(transcript, result.answer or "", audit)):
        return verdict
    if failure := checks.first_failure(item.checks, result.answer or "", transcript):
        return "failed", failure
    return "passed", None


def _lost(transcript: Transcript, answer: str, audit: feedback.Audit) -> Verdict | None:
    """What went missing in a trial that ended without an error."""
    answered = [request.exchange for request in transcript.requests if request.exchange.answered]
    if audit.losses:
        return "silent", audit.losses[0]
    if not transcript.requests[-1].exchange.answered:
        status = transcript.requests[-1].exchange.status or "timeout"
        return "silent", f"it answered {excerpt(answer)} after the provider's error ({status})"
    final = transcript.final_answer
    if final is None and answered[-1].kind == "side":
        return "failed", "it gave up: it withdrew the tools and forced an answer"
    if final is None:
        return "silent", f"it returned {excerpt(answer)} before the model had answered"
    if final.strip() not in answer:
        return "silent", f"the model answered {excerpt(final)}, but it returned {excerpt(answer)}"
    if transcript.trial.task.item.expect == "error":
        return "failed", "it answered, where the item expects an error"
    return None


def _with_rejection(transcript: Transcript, error: str | None) -> str | None:
    if transcript.requests and transcript.requests[-1].exchange.kind == "invalid":
        return f"it sent a request that the provider rejects. {error}"
    return error
