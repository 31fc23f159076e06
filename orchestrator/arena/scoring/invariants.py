"""What must hold on the wire for entries to be comparable. Every trial is checked."""

import contextlib
from collections.abc import Iterator

from arena.arenas.builtin import built_in_names
from arena.arenas.format.tools import Tool
from arena.arenas.limits import LARGEST_SCHEMA
from arena.frameworks import Invariant
from arena.records import Breach
from arena.scoring.case import TrialCase
from arena.scoring.losses.feedback import Audit
from arena.scoring.timeouts import mistimed_waits
from arena.transcript.requests import Request
from arena.util.text import holds
from arena_gateway import conversation
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Prompt
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.reading import object_at, objects_at
from arena_worker.schemas import expanded

Finding = tuple[Invariant, str]

_BUILT_IN_ARENAS = set(built_in_names())
# Over MCP no adapter touches a tool or its result, so what changes them is the framework.
_OF_THE_MCP_CLIENT: set[Invariant] = {"tools", "parameters", "optional_parameters", "descriptions", "results"}


def breaches(case: TrialCase, audit: Audit) -> list[Breach]:
    first_of_each: dict[Invariant, str] = {}
    for invariant, detail in _findings(case, audit):
        first_of_each.setdefault(invariant, detail)
    trial = case.trial
    here = {trial.entry.protocol, trial.entry.variant, trial.entry.profile, trial.task.arena.name}
    # A user's arena, or a real model, may provoke whatever one of our arenas does.
    if case.is_real or trial.task.arena.name not in _BUILT_IN_ARENAS:
        here |= _BUILT_IN_ARENAS
    scopes = trial.declaration.breaks_only_on
    declared = {name for name in trial.declaration.breaks if here.intersection(scopes.get(name, here))}
    if trial.is_over_mcp:
        declared |= _OF_THE_MCP_CLIENT
    return [Breach(invariant, detail, invariant in declared) for invariant, detail in first_of_each.items()]


def _findings(case: TrialCase, audit: Audit) -> Iterator[Finding]:
    job = case.job
    checked: list[object] = []
    for index, request in enumerate(case.requests):
        exchange, prompt = request.exchange, request.prompt
        if exchange.kind == "capped" and job.max_calls:
            yield "call_cap", f"it asked for more than the cap of {job.max_calls} calls"
        if prompt is None:
            continue
        yield from _controls(prompt, exchange, case)
        if index == 0 and not holds(
            prompt.text_of("user"), case.trial.task.of_turn(exchange.turn).item.input
        ):
            yield "input", "the input is not in the first request"
        # A side request, or one to repair a record, has its own prompt. The first request is neither.
        is_repair = prompt.response_format and not prompt.tools
        offer = (prompt.text_of("system"), prompt.tools)
        if (index == 0 or (exchange.kind == "turn" and not is_repair)) and offer not in checked:
            checked.append(offer)
            yield from _offer(prompt, request, case)
    if case.trial.task.settings.mode != "live" and not case.is_real:  # those are timed only once
        exchanges = [request.exchange for request in case.requests]
        for waited in mistimed_waits(exchanges, job.timeout, job.deadline):
            yield "timeout", f"it waited {waited:.1f} s for a reply, with a timeout of {job.timeout:g} s"
    # A worker that we kill never sees the result.
    for detail in [] if case.trial.task.item.kill_after else audit.altered_results:
        yield "results", detail


def _controls(prompt: Prompt, exchange: Exchange, case: TrialCase) -> Iterator[Finding]:
    job = case.job
    if prompt.model != job.model:
        yield "model", f"it sent the model {prompt.model!r}, not {job.model!r}"
    has_none = not PROTOCOLS[exchange.protocol].takes_temperature(exchange.request_headers)
    if prompt.temperature != job.temperature and not (has_none and prompt.temperature is None):
        yield "temperature", f"it sent the temperature {prompt.temperature}, not {job.temperature}"
    if sent := [name for name, value in prompt.sampling.items() if value not in ({}, [])]:
        yield "sampling", f"it also sent {', '.join(sent)}"


def _offer(prompt: Prompt, request: Request, case: TrialCase) -> Iterator[Finding]:
    trial, job, system = case.trial, case.job_of(request), prompt.text_of("system")
    tools = {spec.name: trial.task.tools[spec.name] for spec in job.tools}
    if not holds(f"{system}\n{prompt.text_of('user')}", job.instructions):
        yield "instructions", "the instructions are not in the request"
    offered = {trial.declared_name(tool.name): tool for tool in prompt.tools}
    for name in offered:
        if name not in tools and name not in trial.control_tools:
            yield "tools", f"it offered {name}, which is not declared"
    for tool in tools.values():
        if trial.declaration.dialect == "code":
            yield from _tool_in_prose(tool, system)
        elif tool.name in offered:
            yield from _tool_in_schema(tool, offered[tool.name])
        else:
            yield "tools", f"it did not offer {tool.name}"


def _tool_in_schema(tool: Tool, offered: conversation.Tool) -> Iterator[Finding]:
    parameters = offered.parameters
    with contextlib.suppress(ValueError, RecursionError):  # a framework may leave a $ref dangling
        parameters = expanded(parameters, most=LARGEST_SCHEMA)
    properties, required = object_at(parameters, "properties"), parameters.get("required")
    required = required if isinstance(required, list) else []
    if not holds(offered.description, tool.description):
        yield "descriptions", f"the description of {tool.name} is missing"
    for name in sorted(properties.keys() - tool.properties.keys()):
        yield "parameters", f"{tool.name} has gained the parameter {name}"
    for name, schema in tool.properties.items():
        if name not in properties:
            yield "parameters", f"{tool.name} lacks the parameter {name}"
            continue
        if name in tool.required and name not in required:
            yield "parameters", f"{tool.name}.{name} is no longer required"
        if name not in tool.required and name in required:
            yield "optional_parameters", f"{tool.name}.{name} has become required"
        described = "\n".join([offered.description, *_descriptions(properties[name])])
        if not holds(described, schema.get("description", "")):
            yield "descriptions", f"the description of {tool.name}.{name} is missing"


def _descriptions(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        yield str(schema.get("description", ""))
        for option in objects_at(schema, "anyOf"):
            yield from _descriptions(option)


def _tool_in_prose(tool: Tool, system: str) -> Iterator[Finding]:
    _, found, rest = system.rpartition(f"def {tool.name}(")
    if not found:
        yield "tools", f"it did not offer {tool.name}"
        return
    signature = rest.partition("\n")[0]
    if not holds(rest, tool.description):
        yield "descriptions", f"the description of {tool.name} is missing"
    for name, schema in tool.properties.items():
        if f" {name}:" not in f" {signature}":
            yield "parameters", f"{tool.name} lacks the parameter {name}"
        elif not holds(rest, schema.get("description", "")):
            yield "descriptions", f"the description of {tool.name}.{name} is missing"
        elif name not in tool.required and "=" not in signature.partition(f"{name}:")[2].partition(",")[0]:
            yield "optional_parameters", f"{tool.name}.{name} is shown with no default, as if required"
