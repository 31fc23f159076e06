"""Reads `@pytest.mark.arena`. This needs nothing of wirearena's, so that collecting tests stays quick."""

import hashlib
import os
import re
import shlex
from pathlib import Path

import pytest

ARGUMENTS = ("volatile", "mcp", "allow_unplayed")

_LONGEST_NAME = 120


def arguments_of(item: pytest.Item) -> dict[str, list[str]]:
    """Those of the test, its class and its module together."""
    found: dict[str, list[str]] = {name: [] for name in ARGUMENTS}
    for marker in item.iter_markers("arena"):
        if marker.args or not marker.kwargs.keys() <= set(ARGUMENTS):
            pytest.fail(f"The marker arena takes only these, by name: {', '.join(ARGUMENTS)}.", pytrace=False)
        for name, value in marker.kwargs.items():
            values = value if isinstance(value, list | tuple | set) else [value]
            found[name] += [str(getattr(each, "pattern", each)) for each in values if each]
    return found


def cassette_of(item: pytest.Item) -> Path:
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name = ".".join([*classes, item.name])
    safe = re.sub(r"[^\w.\[\]-]", "_", name, flags=re.ASCII)[:_LONGEST_NAME]
    # Two tests must not share a file, even where the file system ignores case.
    if safe != name or name.partition("[")[2] != name.partition("[")[2].lower():
        safe += "-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return item.path.parent / "cassettes" / item.path.stem / f"{safe}.yaml"


def record_command(item: pytest.Item) -> str:
    inside = str(item.nodeid).partition("::")[2]
    return shlex.join(["pytest", "--arena-record=missing", f"{os.path.relpath(item.path)}::{inside}"])
