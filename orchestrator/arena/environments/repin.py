"""Frameworks at other versions than their locks give: NAME@VERSION, --with, --lock and --as-of.

Each becomes a copy of the framework's folder, in the cache, with a lock of its own.
"""

import contextlib
import hashlib
import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from arena.environments.pin_files import (
    exact_versions,
    locked_versions,
    package_name,
    read_pins,
    with_versions,
)
from arena.environments.venv import resolve, write_lock
from arena.errors import HarnessError, InputError
from arena.frameworks import BUILT_IN, Framework, load_framework, load_frameworks
from arena.store import LOCKS, Store
from arena.util.cache_dir import cache_folder

_log = logging.getLogger(__name__)  # unless the caller sets up logging, warnings go to standard error


class Unresolvable(InputError):
    """No set of releases meets the versions that were asked for."""


@dataclass(frozen=True)
class Pins:
    packages: Sequence[str] = ()  # requirements that move a package of the lock
    lock: Path | None = None  # a team's own pins
    as_of: str | None = None  # nothing newer than this date


def select_frameworks(references: Sequence[str], pins: Pins) -> list[Framework]:
    moved = list(map(_requirement, pins.packages))
    own_pins = read_pins(pins.lock) if pins.lock else []
    plain = [reference for reference in references if not _split(reference)[1]]
    wanted = [(framework, "") for framework in load_frameworks(plain)] if plain or not references else []
    wanted += [
        (load_framework(name), version) for name, version in map(_split, dict.fromkeys(references)) if version
    ]
    for framework, _ in wanted:
        _lock_if_new(framework)
    frameworks = [_repin(framework, version, moved, own_pins, pins.as_of) for framework, version in wanted]
    for requirement in moved:
        if not any(_has(framework, requirement) for framework in frameworks):
            raise InputError(f"--with {requirement}: none of these frameworks depends on {requirement.name}.")
    used = {name for each in frameworks if each.is_repinned for name in locked_versions(each.lock_file)}
    if own_pins and used.isdisjoint(map(package_name, own_pins)):
        _log.warning("%s pins no package of these frameworks.", pins.lock)
    return _named_apart(frameworks)


def keep_locks(frameworks: list[Framework], run: Path) -> None:
    for framework in frameworks:
        if framework.is_repinned:
            (run / LOCKS).mkdir(exist_ok=True)
            shutil.copyfile(framework.lock_file, run / LOCKS / f"{framework.name}.lock")


def frameworks_of(store: Store) -> list[Framework]:
    """As the run had them, whatever has been released since."""
    frameworks = []
    for name, record in store.manifest.frameworks.items():
        framework, lock = load_framework(_split(record.reference)[0]), store.folder / LOCKS / f"{name}.lock"
        if lock.exists():
            framework = _with_lock(framework, lock.read_text("utf-8"))
        frameworks.append(replace(framework, name=name, reference=record.reference))
    return frameworks


def _lock_if_new(framework: Framework) -> None:
    """A user's folder gets its lock on its first run, and again when its requirements outgrow that."""
    requirements = framework.declaration.requirements
    if framework.folder.parent == BUILT_IN or not requirements:
        return
    try:
        wanted = [
            each for each in map(Requirement, requirements) if not each.marker or each.marker.evaluate()
        ]
        if framework.lock_file.exists() and all(
            _is_met(each, locked_versions(framework.lock_file)) for each in wanted
        ):
            return
        _log.warning("Locking the requirements of %s in %s", framework.name, framework.lock_file)
        write_lock(requirements, framework.lock_file, framework.declaration.python)
    except (InvalidRequirement, HarnessError, OSError) as error:
        raise InputError(f"{framework.folder / 'framework.toml'}: {error}") from None


def _split(reference: str) -> tuple[str, str]:
    name, at, version = reference.rpartition("@")
    return (
        (name, version)
        if at and name and "/" not in version and not Path(reference).is_dir()
        else (reference, "")
    )


def _repin(
    framework: Framework, version: str, moved: list[Requirement], own_pins: list[str], as_of: str | None
) -> Framework:
    declaration = framework.declaration
    if version and not declaration.package:
        raise InputError(f"{framework.name} has no package, so it has no version {version}.")
    constraints = [str(each) for each in moved if _has(framework, each)]
    if not declaration.requirements or not (version or constraints or own_pins or as_of):
        return framework
    options = [f"--exclude-newer={as_of}"] if as_of else []
    if version == "latest":
        options += [f"--upgrade-package={Requirement(each).name}" for each in declaration.requirements]
    elif version:
        constraints.append(f"{declaration.package}=={_version(version)}")
    overridden = {
        package_name(each) for each in [*constraints, *(declaration.requirements if version else [])]
    }
    wanted = [pin for pin in own_pins if package_name(pin) not in overridden]
    # A release needs its sibling packages to move with it, so exact pins give way to one that is named.
    preferred = exact_versions(wanted) if version else {}
    constraints += [pin for pin in wanted if package_name(pin) not in preferred]
    keeping = with_versions("" if as_of else framework.lock_file.read_text("utf-8"), preferred)
    repinned = _with_lock(framework, _resolve(framework, constraints, options, keeping))
    now = locked_versions(repinned.lock_file)
    if gave_way := [
        f"{name} {now[name]}" for name in preferred if now.get(name, preferred[name]) != preferred[name]
    ]:
        _log.warning("%s %s moves your pins to %s", framework.name, repinned.version, ", ".join(gave_way))
    return replace(
        repinned, reference=f"{framework.reference}@{repinned.version}" if version else framework.reference
    )


def _resolve(framework: Framework, constraints: list[str], options: list[str], keeping: str) -> str:
    """The pins in `keeping` move only as far as they must, so that a change has one cause."""
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        print(*constraints, sep="\n", file=file, flush=True)
        try:
            return resolve(
                framework.declaration.requirements,
                f"--constraints={file.name}",
                *options,
                keeping=keeping,
                python=framework.declaration.python,
            )
        except HarnessError as error:
            raise Unresolvable(str(error).strip()) from None


def _with_lock(framework: Framework, lock: str) -> Framework:
    digest = hashlib.sha256((framework.adapter_hash + lock).encode()).hexdigest()[:16]
    folder = cache_folder() / "repinned" / f"{framework.folder.name}-{digest}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(shutil.copytree(framework.folder, Path(scratch, "draft")))
            (draft / "requirements.lock").write_text(lock, "utf-8")
            with contextlib.suppress(OSError):  # another run has just made the same
                draft.rename(folder)
    return replace(framework, folder=folder, is_repinned=True)


def _named_apart(frameworks: list[Framework]) -> list[Framework]:
    """Side by side, a repinned one takes its version into its name. Alone it does not, so runs pair up."""
    distinct = list({(each.name, each.version): each for each in reversed(frameworks)}.values())[::-1]
    names = Counter(each.name for each in distinct)
    return [
        replace(each, name=f"{each.name}@{each.version}")
        if names[each.name] > 1 and _split(each.reference)[1]
        else each
        for each in distinct
    ]


def _has(framework: Framework, requirement: Requirement) -> bool:
    return bool(framework.declaration.requirements) and package_name(requirement.name) in locked_versions(
        framework.lock_file
    )


def _is_met(requirement: Requirement, locked: dict[str, str]) -> bool:
    version = locked.get(package_name(requirement.name))
    return bool(requirement.url or (version and requirement.specifier.contains(version, prereleases=True)))


def _requirement(text: str) -> Requirement:
    try:
        return Requirement(text)
    except InvalidRequirement:
        raise InputError(f"--with takes a requirement such as openai==2.0.0, not {text!r}.") from None


def _version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise InputError(f"After @ comes a version or `latest`, not {text!r}.") from None
