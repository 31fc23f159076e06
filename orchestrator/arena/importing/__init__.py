"""Makes arena files of other sources. Each importer yields items, as the file's own data."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import yaml

from arena.arenas import limits
from arena.arenas.loading.validation import validate
from arena.arenas.yaml_source import plain_scalar
from arena.errors import InputError

ItemData = dict[str, Any]
Say = Callable[[str], None]

NO_INSTRUCTIONS = "Help the user."


_TOO_MUCH = "That is too much for one arena file, which may have up to {}. Import a part of it."


class _Dumper(yaml.CSafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Quotes what our reader would take for no text, such as 1e3, and escapes YAML's other line break."""
        style = '"' if "\x85" in data else None if isinstance(plain_scalar(data), str) else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def arena_text(head: dict[str, Any], items: Iterable[ItemData], say: Say) -> str:
    """Leaves out, and names, any item that would not load."""
    head = head | {"instructions": head.get("instructions", NO_INSTRUCTIONS)}
    kept: dict[str, ItemData] = {}
    for item in items:
        name = str(item["id"])
        if problem := "its id is used twice" if name in kept else _problem(head | {"items": [item]}):
            say(f"Left out {name}: {problem}")
        elif len(kept) == limits.MOST_ITEMS:
            raise InputError(_TOO_MUCH.format(f"{limits.MOST_ITEMS:,} items"))
        else:
            kept[name] = item
    if not kept:
        raise InputError("There is nothing to import.")
    return _text(head, list(kept.values()))


def _problem(arena: dict[str, Any]) -> str | None:
    try:
        limits.count_values(arena)
    except ValueError as error:
        return str(error)
    found = validate(arena)
    if not isinstance(found, list):
        return None
    place, cause = found[0]
    return ": ".join(
        filter(None, [".".join(map(str, place[2:] if place[:1] == ("items",) else place)), cause])
    )


def _text(head: dict[str, Any], items: list[ItemData]) -> str:
    first = {key: items[0][key] for key in ("instructions", "tools") if key in items[0]}
    shared: ItemData = {
        key: first[key] for key in first if all(item.get(key) == first[key] for item in items)
    }
    own = [{key: value for key, value in item.items() if shared.get(key) != value} for item in items]
    arena = head | shared | {"items": own}
    if limits.count_values(arena) > limits.MOST_VALUES:
        raise InputError(_TOO_MUCH.format(f"{limits.MOST_VALUES:,} values"))
    _check_size(msgspec.json.encode(arena))  # which is about as long, and far quicker to write
    text = str(yaml.dump(arena, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110))
    _check_size(text.encode())
    return text


def _check_size(content: bytes) -> None:
    if len(content) > limits.LARGEST_FILE:
        raise InputError(_TOO_MUCH.format(f"{limits.LARGEST_FILE // 2**20} MiB"))
