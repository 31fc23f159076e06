"""Runs one job through an adapter.

An adapter is a module with `build(job)`, which returns an agent, and `run(agent, job)`, which returns
its answer or a Pause. Either may be async. After a pause, `resume(agent, job)` is called instead.
"""

import asyncio
import contextlib
import inspect
import json
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType

from arena_worker import conversations
from arena_worker.host.blame import encodable, result_of_error
from arena_worker.host.cancel import Cancel
from arena_worker.job import Answer, Job, Pause, Result, Turn
from arena_worker.tools import ask_gateway


def run_job(adapter: ModuleType, job: Job, runner: asyncio.Runner) -> Result:
    try:
        agent = _awaited(adapter.build(job), runner)
    except (Exception, asyncio.CancelledError) as error:
        return result_of_error(error, adapter, job, built=False)
    else:
        return _converse(adapter, agent, job, runner) if job.turns else _run(adapter, agent, job, runner)
    finally:
        for close in conversations.forget():
            with contextlib.suppress(Exception, asyncio.CancelledError):  # the result stands
                _awaited(close(), runner)


def _awaited(value: object, runner: asyncio.Runner) -> object:
    return runner.run(value) if inspect.iscoroutine(value) else value


def _run(
    adapter: ModuleType, agent: object, job: Job, runner: asyncio.Runner, cancels: bool = False
) -> Result:
    cancel = Cancel(job, cancels)
    try:
        with cancel:
            ending = (adapter.resume if job.resume else adapter.run)(agent, job)
            if inspect.iscoroutine(ending):
                ending = runner.run(cancel.following(ending))
    except (Exception, asyncio.CancelledError, KeyboardInterrupt) as error:
        return Result("cancelled") if cancel.has_come else result_of_error(error, adapter, job, built=True)
    return Result("cancelled") if cancel.has_come else _result_of(ending)


def _converse(adapter: ModuleType, agent: object, job: Job, runner: asyncio.Runner) -> Result:
    """A user goes on after a turn that failed. The job ends early only at a pause, or if it cannot go on."""
    results: list[Result] = []
    for turns in _together(job.turns):
        ask_gateway(job, "turns", json.dumps([turn.number for turn in turns]).encode())
        jobs = [replace(job, input=turn.input, conversation=turn.conversation) for turn in turns]
        if len(turns) == 1:
            ended = [_run(adapter, agent, jobs[0], runner, turns[0].is_cancelled)]
        else:
            ended = runner.run(_at_once(adapter, agent, jobs))
        for turn, result in zip(turns, ended, strict=True):
            if result.status not in ("answered", "raised", "cancelled"):
                return replace(result, turn=turn.number, earlier=results)
            results.append(replace(result, turn=turn.number))
        job = replace(job, resume=None)
    return replace(results[-1], earlier=results[:-1])


def _together(turns: list[Turn]) -> Iterator[list[Turn]]:
    starts = [index for index, turn in enumerate(turns) if not (index and turn.with_previous)]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        yield turns[start:end]


async def _at_once(adapter: ModuleType, agent: object, jobs: list[Job]) -> list[Result]:
    """As a server would: in tasks if the adapter is async, and else in threads."""

    async def run(job: Job) -> Result:
        try:
            ending = await asyncio.to_thread(adapter.run, agent, job)
            return _result_of(await ending if inspect.iscoroutine(ending) else ending)
        except Exception as error:
            return result_of_error(error, adapter, job, built=True)

    return await asyncio.gather(*map(run, jobs))


def _result_of(ending: object) -> Result:
    if isinstance(ending, Result):
        return ending
    if isinstance(ending, Pause):
        try:
            json.dumps(ending.state)
        except (TypeError, ValueError) as error:
            return Result("harness_error", error=f"the state of a pause must be JSON: {error}")
        return Result("paused", pending=ending.pending, state=ending.state, usage=ending.usage)
    answer = ending if isinstance(ending, Answer) else Answer(ending)
    text = "" if answer.text is None else encodable(str(answer.text))
    flag = encodable(str(answer.flag)) if answer.flag else None
    return Result("answered", answer=text, usage=answer.usage, flag=flag)
