"""Makes an arena of a file's data, an item at a time, so that a limit or many faults end it early."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import pydantic

from arena.arenas import limits
from arena.arenas.format.model import Arena, Item
from arena.arenas.format.script import Step
from arena.arenas.format.tools import Outcome
from arena.arenas.loading.problems import cross_check, explain
from arena.arenas.yaml_source import Problem

Part = TypeVar("Part", Arena, Item)

_TOO_LARGE = f"with `times` and $refs expanded, an arena may have up to {limits.MOST_CHARACTERS:,} characters"


def validate(data: Any) -> Arena | list[Problem]:
    written = data.get("items") if isinstance(data, dict) else None
    if not (written and isinstance(written, list)):
        return _part(Arena, data)
    if len(written) > limits.MOST_ITEMS:
        return [Problem(("items",), limits.TOO_MANY_ITEMS)]
    head = _part(Arena, data | {"items": [Item(id="any", input="Any.")]})
    problems, size = (head, 0) if isinstance(head, list) else ([], _expanded_size(head))
    if size > limits.MOST_CHARACTERS:
        return [Problem(("tools",), _TOO_LARGE)]
    items: list[Item] = []
    for index, each in enumerate(written):
        item = _part(Item, each)
        if isinstance(item, list):
            problems += [Problem(("items", index, *place), cause) for place, cause in item]
        elif (size := size + _expanded_size(item)) > limits.MOST_CHARACTERS:
            return [*problems, Problem(("items", index), _TOO_LARGE)]
        else:
            items.append(item)
        if len(problems) > limits.MOST_PROBLEMS:
            break
    if isinstance(head, list) or problems:
        return problems
    arena = head.model_copy(update={"items": items})
    return list(islice(_distinct(cross_check(arena)), limits.MOST_PROBLEMS + 1)) or arena


def _part(kind: type[Part], data: Any) -> Part | list[Problem]:
    if limits.count_values(data) > limits.MOST_VALUES_OF_A_PART:
        most = f"{limits.MOST_VALUES_OF_A_PART:,} values"
        return [Problem((), f"an item, or the rest of an arena, may hold up to {most}")]
    try:
        return kind.model_validate(data)
    except pydantic.ValidationError as error:
        return explain(error)


def _expanded_size(part: Arena | Item) -> int:
    results = [outcome for tool in part.tools or [] for outcome in tool.outcomes]
    steps = part.steps if isinstance(part, Item) else []
    repeated: list[Outcome | Step] = [*results, *steps]
    repeated = [each for each in repeated if each.times > 1]
    return _size(part) + sum(_size(each) * (each.times - 1) for each in repeated)


def _size(part: pydantic.BaseModel) -> int:
    return len(part.model_dump_json(exclude_unset=True))


def _distinct(problems: Iterable[Problem]) -> Iterator[Problem]:
    seen = set()
    for problem in problems:
        if problem not in seen:
            seen.add(problem)
            yield problem
