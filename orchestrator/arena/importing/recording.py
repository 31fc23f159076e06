"""A recording as an arena: a real model's turns, mistakes included, become scripts for every framework."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from arena.arenas.format.structured_answers import record_problem
from arena.arenas.format.tools import Tool
from arena.errors import InputError
from arena.importing import ItemData, Say
from arena.importing.dialogue import as_item
from arena.importing.results import with_results
from arena.importing.steps import script_of
from arena.records import Score
from arena.scoring.case import TrialCase
from arena.store import Store
from arena.trials.task import tasks_of
from arena.trials.trial import Trial
from arena_gateway.capture import ToolRun
from arena_gateway.conversation import Call, Reply


def items_of_run(store: Store, say: Say) -> Iterator[ItemData]:
    tasks, manifest = tasks_of(store.arenas, store.manifest.settings), store.manifest
    scores = sorted((score for score in store.scores() if score.llm_calls), key=lambda score: score.key)
    per_item, taken = Counter(score.item for score in scores), Counter[str]()
    for score in scores:
        name = score.item if per_item[score.item] == 1 else f"{score.item}.{score.framework}"
        taken[name] += 1
        name += f".{taken[name]}" if taken[name] > 1 else ""
        if score.framework not in manifest.frameworks or (score.arena, score.item) not in tasks:
            raise InputError(f"{store.folder} is damaged: it lacks the framework or the item of {name}.")
        declaration = manifest.frameworks[score.framework].declaration
        trial = Trial(score.entry, declaration, tasks[score.arena, score.item], score.repeat)
        if trial.delegates or score.outcome == "harness_error":
            say(
                f"Left out {name}: "
                + ("its turns are several agents'" if trial.delegates else "it was cut short")
            )
        else:
            capture, legs = store.evidence(score)
            yield _item(name, score, TrialCase(trial, capture, legs), {leg.turn: leg.answer for leg in legs})


def _item(name: str, score: Score, case: TrialCase, answers: dict[int, str | None]) -> ItemData:
    task = case.trial.task
    schema = task.output_schema
    turns = [
        turn.model_dump(exclude={"script", "checks", "expect"}, exclude_defaults=True)
        | _script(own, answers.get(number))
        for number, (turn, own) in enumerate(
            zip(task.item.turns, case.by_turn() if task.turns else [], strict=True)
        )
    ]
    instructions = [
        task.item.instructions or task.arena.instructions,
        *(role.instructions for role in task.roles),
    ]
    return {
        "id": name,
        "title": f"Recorded on {score.framework}, where the outcome was {score.outcome}",
        "instructions": "\n".join(instructions),
        "tools": [_tool_data(tool, case.tool_runs) for tool in task.tools.values()],
        **task.item.model_dump(include={"decision", "kill_at_pause", "mcp_server"}, exclude_defaults=True),
        **({"output_schema": schema} if schema else {}),
        **(as_item(turns) if turns else {"input": task.item.input, **_script(case, score.answer)}),
    }


def _script(case: TrialCase, answer: str | None) -> ItemData:
    is_code = case.is_real and case.trial.declaration.dialect == "code"
    schema = case.trial.task.output_schema
    replies = _what_code_did(case, answer) if is_code else _replies(case)
    return script_of(replies, is_answer=lambda text: not (schema and record_problem(text, schema)))


def _replies(case: TrialCase) -> Iterator[Reply]:
    answered = [request.exchange for request in case.requests if request.exchange.answered]
    for exchange in answered:
        # A real model's forced answer is its answer; a summary on the way is not a turn.
        if exchange.reply and (exchange.kind == "turn" or (exchange.real and exchange is answered[-1])):
            calls = [call for call in exchange.reply.calls if not call.delegate]
            yield Reply(exchange.reply.text, calls)


def _what_code_did(case: TrialCase, answer: str | None) -> Iterator[Reply]:
    """Code has no form in other dialects, but the calls that it made do."""
    for run in case.tool_runs:
        yield Reply(calls=[Call(run.name, json.dumps(run.arguments))])
    if answer:
        yield Reply(answer)


def _tool_data(tool: Tool, runs: list[ToolRun]) -> Any:
    if tool.python:  # its results stand in for it, so that loading an import runs nobody's code
        results = [
            (run.arguments, {"raise" if run.raised else "return": run.result})
            for run in runs
            if run.name == tool.name
        ]
        return with_results(tool.model_dump(exclude={"python", "variables"}, exclude_defaults=True), results)
    is_plain_built_in = (
        tool.results is None and tool.model_dump() == Tool.model_validate(tool.name).model_dump()
    )
    return tool.name if is_plain_built_in else tool.model_dump(exclude_defaults=True)
