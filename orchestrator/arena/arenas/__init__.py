"""Finds, reads and checks arena files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from arena.arenas.builtin import built_in_names, built_in_path
from arena.arenas.format.model import Arena
from arena.arenas.limits import MOST_PROBLEMS
from arena.arenas.loading.item_files import read_items
from arena.arenas.loading.validation import validate
from arena.arenas.yaml_source import Place, YamlSource
from arena.errors import InputError, unknown
from arena.python_tools import describe_python_tools

_LONGEST_PROBLEM = 1000  # characters. A cause may quote a value of any size

Locate = Callable[[Place], str]


def load_arena(reference: str) -> Arena:
    """Reads and checks an arena, given a built-in one's name or the path of a file."""
    path = Path(reference).expanduser()
    if reference in built_in_names():
        path = built_in_path(reference)
    elif not (path.suffix or "/" in reference or path.is_file()):
        raise unknown("arena", reference, built_in_names())
    source = YamlSource(path)
    data = source.data
    locate: Locate = source.locate
    if isinstance(data, dict):
        data = describe_python_tools(data, path.parent)
        if isinstance(data.get("items"), str):
            data, locate = _with_items_from(path.parent / data["items"], data, locate)
    found = validate(data)
    if isinstance(found, Arena):
        return found
    lines = [f"{locate(place)}: {cause}"[:_LONGEST_PROBLEM] for place, cause in found[:MOST_PROBLEMS]]
    if len(found) > MOST_PROBLEMS:
        lines.append("and more")
    raise InputError("\n".join(lines))


def _with_items_from(path: Path, data: dict[str, Any], locate: Locate) -> tuple[dict[str, Any], Locate]:
    rows = read_items(path)

    def locate_row(place: Place) -> str:
        match place:
            case ("items", int(index), *within):
                return f"{path}:{rows[index][0]}" + (f": {'.'.join(map(str, within))}" if within else "")
        return locate(place)

    return data | {"items": [item for _, item in rows]}, locate_row


def load_arenas(references: Sequence[str]) -> list[Arena]:
    by_name: dict[str, Arena] = {}
    for reference in references or ["all"]:
        for arena in map(load_arena, built_in_names() if reference == "all" else [reference]):
            if by_name.setdefault(arena.name, arena) != arena:
                raise InputError(f"Two arenas are named {arena.name!r}. Change the `name` in {reference}.")
    return list(by_name.values())
