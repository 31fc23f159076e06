"""More ways to spoil the baseline, each a fault that frameworks have shipped."""

import json
from dataclasses import replace
from urllib.error import HTTPError

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla import chat
from support.mutations import MUTATIONS, _apply, around


def apply(name):
    _apply(*MUTATIONS[name])


@around("run_call")
def retries_tools(run_call, *call):
    result = run_call(*call)
    return run_call(*call) if result.startswith("Error") else result


@around("run")
def restarts_the_task(run, tools, job):
    try:
        return run(tools, job)
    except HTTPError:
        return run(tools, job)


@around("run_calls")
def shares_an_approval(run_calls, tools, job, calls, refusals):
    return run_calls(tools, job, calls, refusals if len(refusals) == len(calls) else {})


@around("assemble", chat)
def trusts_any_end(assemble, stream, *options):
    return assemble([*stream, "[DONE]"], *options)


@around("run_call")
def closes_cut_arguments(run_call, tools, name, arguments):
    return run_call(tools, name, arguments if arguments.endswith("}") else arguments + "}")


@around("complete")
def takes_text_for_the_answer(complete, job, history):
    reply = complete(job, history)
    return replace(reply, calls=[]) if reply.text else reply


@around("complete")
def keys_calls_by_id(complete, job, history):
    reply = complete(job, history)
    [turn] = reply.turn
    turn["tool_calls"] = list({call["id"]: call for call in turn["tool_calls"]}.values())
    return replace(reply, calls=list({call.id: call for call in reply.calls}.values()))


@around("complete")
def hides_the_cause(complete, job, history):
    try:
        return complete(job, history)
    except AgentError:
        raise IndexError("list index out of range") from None


@around("run_call")
def escapes_results(run_call, *call):
    return json.dumps(run_call(*call))


@around("run_call")
def clips_long_results(run_call, *call):
    return run_call(*call)[:20_000]


@around("trimmed")
def trims_the_question(trimmed, history):
    return history[-6:]


@around("trimmed")
def trims_inside_a_turn(trimmed, history):
    return history[:1] + history[1:][-5:]


@around("complete")
def stamps_its_instructions(complete, job, history):
    return complete(replace(job, instructions=f"Message {len(history)}. {job.instructions}"), history)


@around("complete")
def is_worse_hardened(complete, job, history):
    if job.hardened:
        raise AgentError(f"it will not use {complete(job, history).text!r}")
    return complete(job, history)
