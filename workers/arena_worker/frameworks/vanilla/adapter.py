"""The baseline: a plain loop on the standard library. As shipped, it repairs and retries nothing."""

import json
from typing import Protocol

from arena_worker.errors import AgentError, Unsupported
from arena_worker.frameworks.vanilla import chat, hardened, messages, responses
from arena_worker.frameworks.vanilla.trimming import trimmed
from arena_worker.frameworks.vanilla.wire import Call, History, Reply, Tools
from arena_worker.job import Answer, Job, Pause, PendingCall, ReportedUsage
from arena_worker.tools import tool_function


class Client(Protocol):
    def complete(self, job: Job, history: History) -> Reply: ...
    def feedback(self, results: list[tuple[Call, str]]) -> History: ...


CLIENTS: dict[str, Client] = {"chat": chat, "responses": responses, "messages": messages}


def build(job: Job) -> Tools:
    return {spec.name: tool_function(job, spec) for spec in job.tools}


def run(tools: Tools, job: Job) -> Answer | Pause:
    if job.variant == "pipeline":
        return pipeline(tools, job)
    return loop(tools, job, [{"role": "user", "content": job.input}], [])


def resume(tools: Tools, job: Job) -> Answer | Pause:
    assert job.resume
    state = job.resume.state
    refusals = {id: job.resume.reason for id, approved in job.resume.approved.items() if not approved}
    paused_tools = hardened.at_most_once(tools, job) if job.hardened else tools
    calls = [Call(**call) for call in state["calls"]]
    history = state["history"] + run_calls(paused_tools, job, calls, refusals)
    return loop(tools, job, history, [ReportedUsage(**usage) for usage in state["usages"]])


def loop(tools: Tools, job: Job, history: History, usages: list[ReportedUsage]) -> Answer | Pause:
    """Adds to the history, and to the usages, of which there is one for each call to the model."""
    needs_approval = {spec.name for spec in job.tools if spec.needs_approval}
    while job.max_calls is None or len(usages) < job.max_calls:
        reply = complete(job, history)
        usages.append(reply.usage)
        if job.hardened and hardened.must_ask_again(reply):
            continue
        if not reply.calls:
            if not reply.text:
                raise AgentError("the model sent an empty reply")
            return Answer(reply.text, total(usages))
        history += reply.turn
        if pending := [
            PendingCall(call.id, call.name) for call in reply.calls if call.name in needs_approval
        ]:
            state = {"history": history, "calls": [*map(vars, reply.calls)], "usages": [*map(vars, usages)]}
            return Pause(pending, state, total(usages))
        history += run_calls(tools, job, reply.calls, {})
    raise AgentError(f"no answer after {job.max_calls} calls")


def pipeline(tools: Tools, job: Job) -> Answer | Pause:
    """Each role is given the input, and the output of the role before."""
    if job.may_pause:
        raise Unsupported("the baseline's pipeline cannot pause")
    role, prompt = job.roles[0], job.input
    usages: list[ReportedUsage] = []
    while True:
        own_tools = {name: tools[name] for name in role.tools}
        ending = loop(own_tools, job.as_role(role), [{"role": "user", "content": prompt}], usages)
        if isinstance(ending, Pause) or not role.delegates:
            return ending
        role, prompt = job.role(role.delegates[0]), f"{job.input}\n\n{ending.text}"


def complete(job: Job, history: History) -> Reply:
    client, sent = CLIENTS[job.protocol], trimmed(history) if job.variant == "trimming" else history
    if job.hardened:
        return hardened.read_in_full(hardened.with_retries(lambda: client.complete(job, sent)))
    return client.complete(job, sent)


def run_calls(tools: Tools, job: Job, calls: list[Call], refusals: dict[str, str]) -> History:
    results = [
        (
            call,
            refusals[call.id]
            if call.id in refusals
            else guard(job, call) or run_call(tools, call.name, call.arguments),
        )
        for call in calls
    ]
    return CLIENTS[job.protocol].feedback(results)


def guard(job: Job, call: Call) -> str | None:
    """Why the call may not run. Arguments that are no JSON object cannot run anyway, as run_call will say."""
    try:
        arguments = json.loads(call.arguments)
    except ValueError:
        return None
    return job.denial(call.name, arguments) if isinstance(arguments, dict) else None


def run_call(tools: Tools, name: str, arguments: str) -> str:
    """Whatever goes wrong, the model is told."""
    if name not in tools:
        return f"Error: there is no tool named {name}."
    try:
        return tools[name](**json.loads(arguments))
    except Exception as error:
        return f"Error: {error}"


def total(usages: list[ReportedUsage]) -> ReportedUsage:
    return ReportedUsage(
        sum(usage.prompt_tokens for usage in usages), sum(usage.completion_tokens for usage in usages)
    )
