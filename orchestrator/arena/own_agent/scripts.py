"""Reads a script for a program that is not ours: steps in the arena format, which make up tasks."""

from pathlib import Path

import pydantic
from msgspec.structs import replace

from arena.arenas.format.base import Part, Text
from arena.arenas.format.script import Step
from arena.arenas.loading.problems import explain
from arena.arenas.yaml_source import Place, YamlSource
from arena.errors import InputError
from arena_gateway import spec
from arena_gateway.scripted.model import is_answer
from arena_gateway.scripted.task_script import Task, TaskScript


class _Opening(Part):
    """Ties the task that follows to the user's words."""

    user: Text = pydantic.Field(min_length=1)


def load_script(script: Path | list[object]) -> TaskScript:
    """From a list of steps, or a YAML file that holds one."""
    source = YamlSource(script) if isinstance(script, Path) else None

    def locate(place: Place) -> str:
        return source.locate(place) if source else f"step {'.'.join(map(str, place))}"

    written = source.data if source else script
    if not (written and isinstance(written, list)):
        raise InputError(f"{locate(()).strip()}: a script is a list of one step or more")
    tasks = [Task()]
    for index, data in enumerate(written):
        try:
            entry = (_Opening if isinstance(data, dict) and "user" in data else Step).model_validate(data)
        except pydantic.ValidationError as error:
            problems = (f"{locate((index, *place))}: {cause}" for place, cause in explain(error))
            raise InputError("\n".join(problems)) from None
        if isinstance(entry, _Opening):
            tasks.append(Task(user=entry.user))
            continue
        if entry.delegate:
            raise InputError(f"{locate((index,))}: `delegate` needs an arena's roles; script the call itself")
        for step in map(_trusting, entry.compile({}, None)):
            tasks[-1].steps.append(step)
            if is_answer(step) and not entry.is_conditional:
                tasks.append(Task())
    if stepless := next((task.user for task in tasks if task.user and not task.steps), None):
        raise InputError(f"{locate(()).strip()}: no step follows `user: {stepless}`")
    return TaskScript([task for task in tasks if task.steps])


def _trusting(step: spec.Step) -> spec.Step:
    """The program's tools are its own, so no call is known to be faulty."""
    if step.reply is None:
        return step
    calls = [replace(call, fault=None) for call in step.reply.calls]
    return replace(step, reply=replace(step.reply, calls=calls))
