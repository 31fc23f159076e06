"""A package's releases and their dates, as the user's own index gives them to uv."""

import re
import subprocess
import tomllib
from datetime import datetime
from typing import NamedTuple

from packaging.version import InvalidVersion, Version
from uv import find_uv_bin

from arena.environments.venv import PYTHONS
from arena.errors import InputError

_LOOK_UP = [
    "pip",
    "compile",
    "--quiet",
    "--color=never",
    "--no-deps",
    "--format=pylock.toml",
    "--no-python-downloads",
]
_NOT_ASKED = re.compile(r"network was disabled|401 Unauthorized|403 Forbidden")


class Release(NamedTuple):
    version: str
    date: datetime | None  # None where the index does not say


def releases_between(package: str, oldest: str, newest: str) -> list[Release]:
    """Both ends included, oldest first. Yanked releases and pre-releases in between are left out."""
    first, last = _named(package, oldest), _named(package, newest)
    if Version(first.version) >= Version(last.version):
        raise InputError(
            f"--good must be older than --bad, and {first.version} is not older than {last.version}."
        )
    found = [last]
    while older := _newest(f"{package}>{first.version},<{found[-1].version}", is_between=True):
        found.append(older)
    return [first, *reversed(found)]


def _named(package: str, version: str) -> Release:
    try:
        release = _newest(package if version == "latest" else f"{package}=={Version(version)}")
    except InvalidVersion:
        raise InputError(f"{version!r} is not a version.") from None
    if release is None:
        raise InputError(f"{package} has no release {version}.")
    return release


def _newest(requirement: str, is_between: bool = False) -> Release | None:
    """A release may need a new Python, or have wheels only for an old one."""
    found = filter(
        None, (_newest_for(python, requirement, is_between) for python in (PYTHONS[0], PYTHONS[-1]))
    )
    return max(found, key=lambda release: Version(release.version), default=None)


def _newest_for(python: str, requirement: str, is_between: bool) -> Release | None:
    options = [f"--python-version={python}", *(["--prerelease=disallow"] if is_between else [])]
    command = [find_uv_bin(), *_LOOK_UP, *options, "-"]
    resolved = subprocess.run(command, input=requirement, capture_output=True, text=True, cwd="/")
    # uv also finds no solution when it may not ask the index, or is turned away. Only a hint tells.
    # Once the ends have been found, such a hint is about some other index.
    if "No solution found" in resolved.stderr and (is_between or not _NOT_ASKED.search(resolved.stderr)):
        return None
    if resolved.returncode:
        raise InputError(f"Could not look up {requirement}:\n{resolved.stderr.strip()}")
    [package] = tomllib.loads(resolved.stdout)["packages"]
    files = [*package.get("wheels", []), package.get("sdist", {})]
    return Release(
        package["version"],
        max((file["upload-time"] for file in files if "upload-time" in file), default=None),
    )
