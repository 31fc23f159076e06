"""Casts an item's one script as a script for each role, in the form of a delegation mechanism."""

from dataclasses import dataclass, field
from itertools import takewhile

from msgspec.structs import replace

from arena.arenas.format.script import Delegate
from arena.frameworks import Delegation
from arena_gateway.conversation import Call, Reply, compact_json
from arena_gateway.scripted.model import is_answer
from arena_gateway.spec import Step


@dataclass
class RoleSteps:
    """The steps that one role takes, and how it then hands the work on."""

    role: str | None
    steps: list[Step] = field(default_factory=list)
    delegate: Delegate | None = None


def cast(
    role_steps: list[RoleSteps], mechanism: str, form: Delegation | None
) -> dict[str | None, list[Step]]:
    ending = _ending(role_steps[-1].steps)
    scripts = {}
    for part in role_steps:
        steps = list(part.steps)
        if part.delegate:
            steps.append(Step(_handover(part.delegate, form)))
            if mechanism == "subagent":  # the answer comes back up, and each role passes it on
                steps += ending
            elif mechanism == "handoff":  # some frameworks bring it back here too, after a pause
                steps += [replace(step, if_heard=step.reply.text) for step in ending if step.reply]
        scripts[part.role] = steps
    return scripts


def _ending(steps: list[Step]) -> list[Step]:
    """The last step, after those that stand in for it where the model has heard something."""
    conditional = takewhile(lambda step: step.if_heard and is_answer(step), reversed(steps[:-1]))
    return [*reversed(list(conditional)), *steps[-1:]]


def _handover(delegate: Delegate, form: Delegation | None) -> Reply:
    task = delegate.task if form and form.shares_results else f"{delegate.task} {delegate.context}".strip()
    if form is None:
        return Reply(task)

    def filled(template: str | bool) -> str | bool:
        if isinstance(template, bool):
            return template
        return template.replace("{role}", delegate.to).replace("{task}", task)

    arguments = compact_json({name: filled(value) for name, value in form.arguments.items()})
    call = Call(str(filled(form.tool)), arguments, delegate=delegate.to)
    # Where the call has no place for the task, the role says its piece beside it.
    carries_task = any("{task}" in str(value) for value in form.arguments.values())
    return Reply(None if carries_task else task, [call])
