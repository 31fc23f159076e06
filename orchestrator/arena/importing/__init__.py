"""Makes arena files of other sources. Each importer yields items, as the file's own data."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import pydantic
import yaml

from arena.arena_files.model import Arena
from arena.arena_files.problems import cross_check, explain
from arena.errors import InputError

ItemData = dict[str, Any]
Say = Callable[[str], None]

NO_INSTRUCTIONS = "Help the user."


class _Dumper(yaml.SafeDumper):
    """Quotes any text that our reader would take for a number, such as 1e3."""


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"-?[\d.]+([eE][-+]?\d+)?$"), list("-.0123456789")
)


def arena_text(head: dict[str, Any], items: Iterable[ItemData], say: Say) -> str:
    """Leaves out, and names, any item that would not load."""
    head, kept = head | {"instructions": head.get("instructions", NO_INSTRUCTIONS)}, []
    for item in items:
        try:
            problems = list(cross_check(Arena.model_validate(head | {"items": [item]})))
        except pydantic.ValidationError as error:
            problems = explain(error)
        if problems:
            say(f"Left out {item['id']}: {problems[0].cause}")
        else:
            kept.append(item)
    if not kept:
        raise InputError("There is nothing to import.")
    first = {key: kept[0][key] for key in ("instructions", "tools") if key in kept[0]}
    shared: ItemData = {key: first[key] for key in first if all(item.get(key) == first[key] for item in kept)}
    own = [{key: value for key, value in item.items() if shared.get(key) != value} for item in kept]
    arena = head | shared | {"items": own}
    return str(yaml.dump(arena, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110))
