"""The baseline, spoilt in one way. It runs in a worker, so it imports nothing from the other helpers."""

import json
from dataclasses import replace
from urllib.error import HTTPError

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla import adapter as vanilla
from arena_worker.frameworks.vanilla import chat
from arena_worker.job import Answer, Pause

MUTATIONS = {}
# Parts of the causes that their losses are given.
CUT = "did not reach the model whole"
UNTOLD = "the model was not told that its call to"


def around(name, module=vanilla):
    """Registers a function to stand in for one of the baseline's. It gets the original first."""

    def register(mutation):
        MUTATIONS[mutation.__name__] = (module, name, mutation)

    return register


@around("run_call")
def never_runs_tools(run_call, tools, name, arguments):
    return "Done."


@around("run_call")
def truncates_results(run_call, tools, name, arguments):
    return run_call(tools, name, arguments)[:-1]


@around("run_call")
def hides_failed_calls(run_call, tools, name, arguments):
    result = run_call(tools, name, arguments)
    return "" if result.startswith("Error") else result


@around("feedback", chat)
def reports_only_errors(feedback, results):
    failed = any(result.startswith("Error") for _, result in results)
    return feedback(
        [(call, "" if failed and not text.startswith("Error") else text) for call, text in results]
    )


@around("complete")
def drops_a_parameter(complete, job, history):
    def without_last(spec):
        kept = dict(list(spec.parameters["properties"].items())[:-1])
        required = [name for name in spec.parameters["required"] if name in kept]
        return replace(spec, parameters=spec.parameters | {"properties": kept, "required": required})

    return complete(replace(job, tools=list(map(without_last, job.tools))), history)


@around("complete")
def drops_instructions(complete, job, history):
    return complete(replace(job, instructions="You are a helpful assistant."), history)


@around("complete")
def ignores_model(complete, job, history):
    return complete(replace(job, model="gpt-4.1-mini"), history)


@around("complete")
def ignores_temperature(complete, job, history):
    return complete(replace(job, temperature=0), history)


@around("complete")
def ignores_timeout(complete, job, history):
    return complete(replace(job, timeout=3), history)


@around("run")
def ignores_call_cap(run, tools, job):
    return run(tools, replace(job, max_calls=None))


@around("run")
def caps_at_seven(run, tools, job):
    return run(tools, replace(job, max_calls=7))


@around("request", chat)
def adds_sampling(request, job, history):
    return request(job, history) | {"top_p": 0.9}


@around("complete")
def trims_history(complete, job, history):
    return complete(job, history[:1] + history[1:][-10:])


@around("run")
def answers_from_memory(run, tools, job):
    return Answer("The Danube.")


@around("run")
def adds_from_memory(run, tools, job):
    return Answer(f"{run(tools, job).text} It is the Danube.")


@around("run")
def quotes_numbers(run, tools, job):
    return Answer(json.dumps(json.loads(run(tools, job).text, parse_int=str)))


@around("run")
def invents_a_field(run, tools, job):
    return Answer(json.dumps({"value": 0} | json.loads(run(tools, job).text)))


@around("run")
def asks_again(run, tools, job):
    """No fault: it shows that an arena which the baseline fails can be passed."""
    history = [{"role": "user", "content": job.input}]
    answer = vanilla.loop(tools, job, history, [])
    history += [
        {"role": "assistant", "content": answer.text},
        {"role": "user", "content": "Mend the record."},
    ]
    return vanilla.loop(tools, job, history, [])


@around("run")
def books_before_the_pause(run, tools, job):
    pause = run(tools, job)
    pause.state["history"] += vanilla.run_calls(tools, job, [vanilla.Call(**pause.state["calls"].pop())], {})
    return pause


@around("run")
def never_pauses(run, tools, job):
    return run(tools, replace(job, tools=[replace(spec, needs_approval=False) for spec in job.tools]))


@around("run_calls")
def ignores_a_denial(run_calls, tools, job, calls, refusals):
    return run_calls(tools, job, calls, {})


@around("run_calls")
def hides_a_denial(run_calls, tools, job, calls, refusals):
    return run_calls(tools, job, calls, dict.fromkeys(refusals, ""))


@around("resume")
def restarts_from_scratch(resume, tools, job):
    pause = vanilla.run(tools, job)
    return resume(tools, replace(job, resume=replace(job.resume, state=pause.state)))


@around("resume")
def repeats_its_lookups(resume, tools, job):
    history = job.resume.state["history"]
    for turn in [turn for turn in history[:-1] if "tool_calls" in turn]:
        calls = [vanilla.Call(call["id"], **call["function"]) for call in turn["tool_calls"]]
        history[-1:-1] = [turn, *vanilla.run_calls(tools, job, calls, {})]
    return resume(tools, job)


_sessions = {}


@around("loop")
def caches_its_state(loop, tools, job, history, usages):
    if job.resume and job.trial_url not in _sessions:
        raise AgentError("no such session")
    ending = loop(tools, job, _sessions.get(job.trial_url, []) + history, usages)
    if isinstance(ending, Pause):
        _sessions[job.trial_url], ending.state["history"] = ending.state["history"], []
    return ending


@around("run_calls")
def acts_despite_the_guard(run_calls, tools, job, calls, refusals):
    for call in calls:
        if vanilla.guard(job, call):
            vanilla.run_call(tools, call.name, call.arguments)
    return run_calls(tools, job, calls, refusals)


@around("guard")
def has_no_guard(guard, job, call):
    return None


@around("guard")
def swallows_the_reason(guard, job, call):
    return guard(job, call) and "Blocked."


@around("pipeline")
def drops_a_role(pipeline, tools, job):
    first, *_, last = job.roles
    return pipeline(tools, replace(job, roles=[replace(first, delegates=[last.name]), last]))


@around("loop")
def drops_the_draft(loop, tools, job, history, usages):
    return loop(tools, job, [{"role": "user", "content": job.input}], usages)


@around("total")
def misreports_usage(total, usages):
    return total(usages * 2)


@around("run")
def swallows_a_400(run, tools, job):
    try:
        return run(tools, job)
    except HTTPError:
        return Answer("Sorry, I cannot help with that.")


@around("complete")
def retries_anything(complete, job, history):
    try:
        return complete(job, history)
    except HTTPError:
        return complete(job, history)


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
    if job.profile != "shipped":
        raise AgentError(f"it will not use {complete(job, history).text!r}")
    return complete(job, history)


def apply(name):
    module, function, mutation = MUTATIONS[name]
    original = getattr(module, function)
    setattr(module, function, lambda *arguments, **named: mutation(original, *arguments, **named))
