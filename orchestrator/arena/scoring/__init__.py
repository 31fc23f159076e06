"""Scores a trial from what the gateway captured and what the worker returned. No I/O."""

from base64 import b64decode

from msgspec.structs import asdict

from arena.records import Score, ToolUse
from arena.scoring import cost, invariants, prefixes
from arena.scoring.case import TrialCase
from arena.scoring.losses import cut_answers, effects
from arena.scoring.totals import hash_requests, with_totals
from arena.scoring.turns import judge
from arena.trials.trial import Trial
from arena_gateway.capture import Capture
from arena_gateway.conversation import compact_json
from arena_gateway.cpu_limit import TooSlow
from arena_worker.job import Result


def score_trial(trial: Trial, capture: Capture, legs: list[Result], seconds: float) -> Score:
    try:
        return _score(trial, capture, legs, seconds)
    except TooSlow as error:  # the capture is stored all the same
        cause = f"It cannot be scored: {error}"
        return Score(
            **asdict(trial.key), outcome="harness_error", cause=cause, attempts=len(capture.exchanges)
        )


def _score(trial: Trial, capture: Capture, legs: list[Result], seconds: float) -> Score:
    result = legs[-1]
    case = TrialCase(trial, capture, legs)
    judged = judge(case, legs)
    (outcome, cause), audit = judged.verdict, judged.audit
    bytes_by_source, tokens_by_source = cost.by_source(case)
    score = Score(
        **asdict(trial.key),
        outcome=outcome,
        cause=cause,
        wrong_effect=any(effects.forbidden_runs(case)),
        reaction=cut_answers.reaction(case, result),
        contacts=case.contacts,
        notes=audit.notes,
        accepted_faulty_call=audit.accepted_faulty_call,
        answer=result.answer,
        scripted_calls=0 if case.is_real else trial.scripted_calls,
        turns=judged.turns,
        cached_tokens=prefixes.cached_tokens(case.requests, trial.task.arena.cache) if judged.turns else 0,
        bytes_by_source=bytes_by_source,
        tokens_by_source=tokens_by_source,
        tool_runs=[ToolUse(run.name, run.arguments) for run in capture.tool_runs],
        breaches=invariants.breaches(case, audit),
        pauses=len(case.pauses),
        state_bytes=max((len(compact_json(leg.state).encode()) for leg in case.pauses), default=0),
        folder_bytes=max(
            (sum(len(b64decode(file)) for file in leg.files.values()) for leg in legs), default=0
        ),
        reported_prompt_tokens=[leg.usage.prompt_tokens if leg.usage else None for leg in legs],
        skipped_sleeps=[round(sleep, 1) for leg in legs for sleep in leg.skipped_sleeps],
        seconds=round(seconds, 4),
        requests_hash=hash_requests(capture.exchanges),
    )
    return with_totals(score, capture.exchanges)
