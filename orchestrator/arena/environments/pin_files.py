"""Reads the versions that a file pins: a team's own, or a framework's lock."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, canonicalize_version

from arena.arenas.limits import read_text
from arena.errors import InputError

_PIN = re.compile(
    r"^([A-Za-z0-9][\w.-]*)(?:\[[^\]\n]*\])?[ \t]*==[ \t]*([^\s;\\#]+)(?:[ \t]*;([^\\#\n]+))?", re.MULTILINE
)


def read_pins(path: Path) -> list[str]:
    """From a requirements file, or from uv.lock, poetry.lock or pylock.toml."""
    text = read_text(path)
    is_toml = re.search(r"^\[\[packages?\]\]", text, re.MULTILINE)
    pins = _pins_of_toml(path, text) if is_toml else list(_requirement_lines(path, text))
    if not pins:
        raise InputError(f"{path} pins nothing. It takes lines such as openai==2.0.0, or a TOML lock file.")
    for pin in pins:
        try:
            Requirement(pin)
        except (InvalidRequirement, RecursionError):
            raise InputError(f"{path}: {pin[:100]!r} is not a requirement.") from None
    return pins


def _requirement_lines(path: Path, text: str) -> Iterator[str]:
    for written in text.splitlines():
        line = re.split(r"(?:^|\s)(?:#|--hash)", written, maxsplit=1)[0].strip().removesuffix("\\").strip()
        if re.match(r"-[rc]|--(requirement|constraint)\b", line):
            raise InputError(
                f"{path}: {line[:100]!r} is not followed. `uv pip compile` makes one file of them."
            )
        if line and not line.startswith(("-", ".", "/")):  # options, and the project's own folders
            yield re.sub(r"^([\w.-]+)\s*\[[^\]]*\]", r"\1", line)  # a constraint may have no extras


def _pins_of_toml(path: Path, text: str) -> list[str]:
    try:
        tables = tomllib.loads(text)
        listed = [each for each in tables.get("package") or tables["packages"] if "version" in each]
        counts = Counter(each["name"] for each in listed)
        return [
            f"{each['name']}=={each['version']}{_condition(each) if counts[each['name']] > 1 else ''}"
            for each in listed
        ]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    except (LookupError, TypeError):
        raise InputError(f"{path}: each package needs a name and a version, as texts.") from None


def _condition(package: dict[str, Any]) -> str:
    """Where one of a package's several versions applies. With no markers they conflict, if it is needed."""
    markers = package.get("resolution-markers") or package.get("marker") or package.get("markers") or []
    if isinstance(markers, dict):  # Poetry's, by group
        markers = list(markers.values())
    either = markers if isinstance(markers, str) else " or ".join(f"({marker})" for marker in markers)
    return f" ; {either}" if either else ""


def locked_versions(lock_file: Path) -> dict[str, str]:
    """Of a package that is locked at several versions, the one for this machine."""
    versions: dict[str, str] = {}
    for name, version, marker in _PIN.findall(lock_file.read_text("utf-8")):
        if (
            package_name(name) not in versions
            or not marker
            or Marker(marker.partition("--hash")[0]).evaluate()
        ):
            versions[package_name(name)] = version
    return versions


def exact_versions(pins: list[str]) -> dict[str, str]:
    """Of the pins that name one version, and apply on this machine."""
    return {
        package_name(pin.name): canonicalize_version(each.version, strip_trailing_zero=False)
        for pin in map(Requirement, pins)
        if not pin.marker or pin.marker.evaluate()
        for each in pin.specifier
        if each.operator == "==" and "*" not in each.version
    }


def with_versions(lock: str, versions: dict[str, str]) -> str:
    others = [entry for entry in re.split(r"\n(?=\w)", lock) if package_name(entry) not in versions]
    return "\n".join([*others, *(f"{name}=={version}" for name, version in versions.items())])


def package_name(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement, maxsplit=1)[0])
