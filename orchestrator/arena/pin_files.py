"""Reads the versions that a file pins: a team's own, or a framework's lock."""

import re
import tomllib
from collections import Counter
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.arena_files.limits import read_text
from arena.errors import InputError

_PIN = re.compile(
    r"^([A-Za-z0-9][\w.-]*)(?:\[[^\]\n]*\])?[ \t]*==[ \t]*([^\s;\\#]+)([^\\#\n]*)", re.MULTILINE
)


def read_pins(path: Path) -> list[str]:
    """From a requirements file, or from uv.lock, poetry.lock or pylock.toml."""
    text = read_text(path)
    if re.search(r"^\[\[packages?\]\]", text, re.MULTILINE):
        pins = _pins_of_toml(path, text)
    else:
        pins = [f"{name}=={version}{rest.partition('--')[0]}" for name, version, rest in _PIN.findall(text)]
    if not pins:
        raise InputError(f"{path} pins nothing. It takes lines such as openai==2.0.0, or a TOML lock file.")
    for pin in pins:
        try:
            Requirement(pin)
        except (InvalidRequirement, RecursionError):
            raise InputError(f"{path}: {pin[:100]!r} is not a requirement.") from None
    return pins


def _pins_of_toml(path: Path, text: str) -> list[str]:
    try:
        tables = tomllib.loads(text)
        listed = [each for each in tables.get("package") or tables["packages"] if "version" in each]
        counts = Counter(each["name"] for each in listed)  # one listed twice differs by platform
        return [f"{each['name']}=={each['version']}" for each in listed if counts[each["name"]] == 1]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    except (LookupError, TypeError):
        raise InputError(f"{path}: each package needs a name and a version, as texts.") from None


def locked_versions(lock_file: Path) -> dict[str, str]:
    return {package_name(name): version for name, version, _ in _PIN.findall(lock_file.read_text("utf-8"))}


def package_name(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement, maxsplit=1)[0])
