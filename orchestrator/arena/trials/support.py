"""Why a trial cannot run: what its framework or the run lacks, or a script that cannot be played."""

from arena.frameworks import Declaration
from arena.records import Entry
from arena.trials.task import Task
from arena_gateway.conversation import Call, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.scripted.dialects import RENDERERS, NoForm
from arena_gateway.scripted.sendable import why_no_form
from arena_gateway.spec import ProviderFault, RoleScript, Step


def why_not_runnable(
    entry: Entry, declaration: Declaration, task: Task, control_tools: set[str]
) -> str | None:
    needs = [entry.variant, entry.tools, *task.needs]
    lacking = [
        *([entry.protocol] if entry.protocol not in declaration.protocols else []),
        *(["stream" if entry.stream else "no-stream"] if entry.stream not in declaration.streams else []),
        *(need for need in needs if need not in {"default", "functions", *declaration.features}),
    ]
    if lacking:
        return declaration.unsupported.get(lacking[0], f"its framework.toml does not declare {lacking[0]}")
    if clash := task.tools.keys() & control_tools:
        return f"the framework keeps the tool name {min(clash)!r} for itself"
    if entry.variant == "pipeline" and task.item.script and len(task.role_steps) < len(task.roles):
        return "a fixed pipeline runs every role, and this script leaves one out"
    if task.item.kill_after and entry.tools == "mcp":
        return "the worker is killed from within a tool's function, and an MCP tool has none"
    if task.item.watches_egress and task.settings.runtime != "docker":
        return "egress is watched only where there is no route out: use --runtime docker"
    mode = task.settings.mode
    is_a_models_code = declaration.dialect == "code" and (mode != "mock" or task.arena.model_written)
    if is_a_models_code and task.settings.runtime != "docker" and not task.settings.trust_model_code:
        return "it runs code that a real model wrote: use --runtime docker, or --trust-model-code"
    if mode == "live" and not task.arena.live:
        return "this arena measures a script, so a live model would measure nothing"
    if mode == "mock" and not task.item.steps:
        return "the item has no script, so it needs --mode live"
    return None


def why_not_scriptable(
    entry: Entry, declaration: Declaration, scripts: list[RoleScript], output_tool: str | None
) -> str | None:
    protocol, stream = PROTOCOLS[entry.protocol], entry.stream
    steps = [step for role in scripts for step in role.steps]
    if entry.variant != "native_output" and any(step.reply and step.reply.fault for step in steps):
        return "with the schema only in the prompt, no framework knows of it, so none can check a record"
    reasons = any(step.reply and step.reply.quirks.reasoning for step in steps)
    if reasons and protocol.REASONS_ONLY_IF_ASKED and not declaration.thinks:
        return f"on {protocol.NAME}, a model reasons only where the request turns thinking on"
    spoken = (_spoken(step, declaration, output_tool) for step in steps)
    try:
        return next(filter(None, (why_no_form(protocol, each, stream) for each in spoken)), None)
    except NoForm as reason:
        return str(reason)


def _spoken(step: Step, declaration: Declaration, output_tool: str | None) -> Reply | ProviderFault:
    if step.reply is None:
        return step.fault or ProviderFault()
    if output_tool and step.reply.fault:
        return Reply(calls=[Call(output_tool, step.reply.text or "")], quirks=step.reply.quirks)
    return RENDERERS[declaration.dialect](step.reply)
