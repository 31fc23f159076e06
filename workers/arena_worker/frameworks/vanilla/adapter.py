"""The baseline: a plain loop on the standard library. As shipped, it repairs and retries nothing."""

import json
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from arena_worker import conversations
from arena_worker.conversations import INTERRUPTED
from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla import chat, hardened, messages, responses
from arena_worker.frameworks.vanilla.mcp_client import McpClient
from arena_worker.frameworks.vanilla.trimming import trimmed
from arena_worker.frameworks.vanilla.wire import Call, History, Pictured, Reply, Tools
from arena_worker.job import Answer, Job, Pause, PendingCall, ReportedUsage, Role
from arena_worker.tools import tool_function


class Client(Protocol):
    def complete(self, job: Job, history: History) -> Reply: ...
    def feedback(self, results: list[tuple[Call, str]]) -> History: ...
    def picture(self, image: dict[str, str]) -> dict[str, Any]: ...


CLIENTS: dict[str, Client] = {"chat": chat, "responses": responses, "messages": messages}


def build(job: Job) -> Tools:
    if job.over_mcp:
        return McpClient(job).tools()
    return {spec.name: tool_function(job, spec) for spec in job.tools}


def run(tools: Tools, job: Job) -> Answer | Pause:
    if job.variant == "pipeline":
        return pipeline(tools, job)
    return turn(tools, job, [*(conversations.load(job) or []), {"role": "user", "content": job.input}], [])


def resume(tools: Tools, job: Job) -> Answer | Pause:
    assert job.resume
    state = job.resume.state
    role = job.role(state["role"]) if job.variant == "pipeline" else None
    refusals = {id: job.resume.reason for id, approved in job.resume.approved.items() if not approved}
    paused_tools = {name: tools[name] for name in role.tools} if role else tools
    if job.uses("at-most-once"):
        paused_tools = hardened.at_most_once(paused_tools, job)
    calls = [Call(**call) for call in state["calls"]]
    history = state["history"] + run_calls(paused_tools, job, calls, refusals)
    usages = [ReportedUsage(**usage) for usage in state["usages"]]
    return from_role(tools, job, role, history, usages) if role else turn(tools, job, history, usages)


def turn(tools: Tools, job: Job, history: History, usages: list[ReportedUsage]) -> Answer | Pause:
    """The history is saved with the answer, so a turn that fails leaves no trace."""
    try:
        ending = loop(tools, job, history, usages)
    except BaseException:
        if job.uses("failed-turns"):
            conversations.save(job, history)
        raise
    if isinstance(ending, Answer):
        conversations.save(job, [*history, {"role": "assistant", "content": ending.text}])
    return ending


def loop(tools: Tools, job: Job, history: History, usages: list[ReportedUsage]) -> Answer | Pause:
    """Adds to the history, and to the usages, of which there is one for each call to the model."""
    needs_approval = {spec.name for spec in job.tools if spec.needs_approval}
    while job.max_calls is None or len(usages) < job.max_calls:
        reply = complete(job, history)
        usages.append(reply.usage)
        if hardened.must_ask_again(reply, job):
            continue
        if not reply.calls:
            if not reply.text:
                raise AgentError("the model sent an empty reply")
            return Answer(reply.text, total(usages), reply.flag)
        history += reply.turn
        if pending := [
            PendingCall(call.id, call.name) for call in reply.calls if call.name in needs_approval
        ]:
            state = {"history": history, "calls": [*map(vars, reply.calls)], "usages": [*map(vars, usages)]}
            return Pause(pending, state, total(usages))
        try:
            history += run_calls(tools, job, reply.calls, {})
        except KeyboardInterrupt:  # a provider refuses a history with a call that has no result
            history += CLIENTS[job.protocol].feedback([(call, INTERRUPTED) for call in reply.calls])
            raise
    raise AgentError(f"no answer after {job.max_calls} calls")


def pipeline(tools: Tools, job: Job) -> Answer | Pause:
    return from_role(tools, job, job.roles[0], [{"role": "user", "content": job.input}], [])


def from_role(
    tools: Tools, job: Job, role: Role, history: History, usages: list[ReportedUsage]
) -> Answer | Pause:
    """Goes on from this role. Each later one is given the input, and the output of the role before."""
    while True:
        ending = loop({name: tools[name] for name in role.tools}, job.as_role(role), history, usages)
        if isinstance(ending, Pause):
            return replace(ending, state=ending.state | {"role": role.name})
        if not role.delegates:
            return ending
        role = job.role(role.delegates[0])
        history = [{"role": "user", "content": f"{job.input}\n\n{ending.text}"}]


def complete(job: Job, history: History) -> Reply:
    sent = trimmed(history) if job.variant == "trimming" else history
    ask = partial(CLIENTS[job.protocol].complete, job, sent)
    if job.uses("retries"):
        ask = partial(hardened.with_retries, ask)
    reply = hardened.with_error_text(ask) if job.uses("error-text") else ask()
    if job.uses("refusal"):
        reply = replace(reply, text=reply.text or reply.refusal)
    return replace(reply, turn=reply.verbatim) if job.uses("reasoning") else reply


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
    client = CLIENTS[job.protocol]
    images = [
        client.picture(each) for _, text in results if isinstance(text, Pictured) for each in text.images
    ]
    return client.feedback(results) + ([{"role": "user", "content": images}] if images else [])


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
