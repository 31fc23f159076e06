"""Finds, reads and checks arena files."""

from collections.abc import Sequence
from pathlib import Path

import pydantic

from arena.arena_files.model import Arena
from arena.arena_files.problems import Problem, cross_check, explain
from arena.arena_files.yaml_source import YamlSource
from arena.built_in_arenas import built_in_names, built_in_path
from arena.errors import InputError, unknown

_MOST_PROBLEMS = 20


def load_arena(reference: str) -> Arena:
    """Takes a built-in arena's name, or the path of a file."""
    path = Path(reference).expanduser()
    if reference in built_in_names():
        path = built_in_path(reference)
    elif not (path.is_file() or path.suffix or "/" in reference):
        raise unknown("arena", reference, built_in_names())
    source = YamlSource(path)
    problems: list[Problem]
    try:
        arena = Arena.model_validate(source.data)
    except pydantic.ValidationError as error:
        problems = explain(error)
    else:
        problems = list(dict.fromkeys(cross_check(arena)))
        if not problems:
            return arena
    lines = [f"{source.locate(place)}: {cause}" for place, cause in problems[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        lines.append(f"and {len(problems) - _MOST_PROBLEMS} more")
    raise InputError("\n".join(lines))


def load_arenas(references: Sequence[str]) -> list[Arena]:
    by_name: dict[str, Arena] = {}
    for reference in references or ["all"]:
        for arena in map(load_arena, built_in_names() if reference == "all" else [reference]):
            if by_name.setdefault(arena.name, arena) != arena:
                raise InputError(f"Two arenas are named {arena.name!r}. Change the `name` in {reference}.")
    return list(by_name.values())
