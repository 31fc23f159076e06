"""Reads a real model's reply as a script would have put it: the inverse of the dialects."""

import json

from msgspec.structs import replace

from arena.arenas.format.script import fault_of
from arena.trials.trial import Trial
from arena_gateway.conversation import Call, Reply


def interpret(said: Reply, trial: Trial) -> Reply:
    """Code is left as text: what it calls is known only by running it."""
    calls = []
    for call in said.calls:
        if len(said.calls) == 1 and (answer := _answer_in(call, trial)) is not None:
            return Reply(answer)
        name = trial.declared_name(call.name)
        if name not in trial.control_tools:
            calls.append(replace(call, name=name, fault=fault_of(name, call.arguments, trial.task.tools)))
        else:  # the framework's own business, which no tool run answers
            calls.append(replace(call, delegate=name))
    return Reply(said.text, calls)


def _answer_in(call: Call, trial: Trial) -> str | None:
    if call.name == trial.declaration.output_tool:
        return call.arguments
    if call.name != "final_answer" or trial.declaration.dialect != "final_answer":
        return None
    try:
        answer = json.loads(call.arguments)["answer"]
    except (ValueError, LookupError, TypeError):
        return call.arguments
    return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
