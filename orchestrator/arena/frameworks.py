"""Frameworks: a folder each, with adapter.py, framework.toml and requirements.lock."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from packaging.utils import canonicalize_name

import arena_worker
from arena.errors import InputError, unknown
from arena_gateway.protocols import DEFAULT_PROTOCOL, PROTOCOLS
from arena_gateway.spec import DialectName
from arena_worker.container.fingerprint import borrowed_folders

BASELINE = "vanilla"
BUILT_IN = Path(arena_worker.__file__).parent / "frameworks"
# What --profile takes for any framework. The last three each stand for several profiles.
COMMON_PROFILES = ("shipped", "hardened", "all", "cures", "alternatives")

Invariant = Literal[
    "instructions",
    "input",
    "tools",
    "parameters",
    "optional_parameters",
    "descriptions",
    "results",
    "model",
    "temperature",
    "sampling",
    "call_cap",
    "timeout",
]


# A variant is another way to do an item: with its roles as separate agents, or its record asked for natively,
# or its history trimmed.
Mechanism = Literal["pipeline", "handoff", "subagent"]
Variant = Literal[Mechanism, "native_output", "trimming"]
Feature = Literal[Variant, "pause", "guard", "turns", "restart", "mcp"]


class Delegation(Struct, forbid_unknown_fields=True):
    """The call by which a model hands work to a role. {role} and {task} are filled in."""

    tool: str
    arguments: dict[str, str | bool] = {}
    shares_results: bool = False  # the next role sees the tool results so far, so they need no copying


class Feedback(Struct, forbid_unknown_fields=True):
    """How the framework wraps what it tells the model of a call."""

    wrapping: list[str] = []  # regular expressions, in which ^ and $ match at each line
    result_key: str | None = None  # a result travels in a JSON object, under this key


class Cure(Struct, forbid_unknown_fields=True):
    """A documented setting that the hardened profile turns on."""

    setting: str
    cures: list[str]  # the ids of items that are lost without it, and passed with it alone
    id: Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]*\Z")] | None = None  # for job.uses

    @property
    def profile(self) -> str:
        """The profile that turns it on, with as little else as can be."""
        return f"hardened:{self.id}" if self.id else "hardened"


class Alternative(Struct, forbid_unknown_fields=True):
    """Another ordinary way to set the framework up, such as a second client. Its name is a profile."""

    setting: str
    changes: list[str] = []  # the ids of items that end otherwise than as shipped
    protocols: list[str] = []  # where it differs from the shipped profile; empty: on all


class Route(Struct, frozen=True, forbid_unknown_fields=True):
    protocol: str
    stream: bool = False


class Declaration(Struct, kw_only=True, forbid_unknown_fields=True):
    """The contents of framework.toml."""

    title: str
    package: str | None = None  # the distribution whose version is the framework's
    requirements: list[str]
    python: str = ">=3.11"
    dialect: DialectName = "native"
    # In these two, the first is the default.
    protocols: list[str] = msgspec.field(default_factory=lambda: [DEFAULT_PROTOCOL])
    streams: list[bool] = msgspec.field(default_factory=lambda: [False])
    own: Route | None = None  # what its quickstart gets as it ships
    control_tools: list[str] = []
    side_requests: list[str] = []  # text that marks a request which withdraws the tools only in words
    workers: int = 1  # more, for a framework whose trials are slow and whose start is not
    thinks: bool = False  # on Messages, it turns thinking on
    tool_prefix: str = ""
    output_tool: str | None = None  # the tool that takes the record, in the native_output variant
    features: dict[Feature, str] = {}  # the native mechanism that the adapter uses for each
    unsupported: dict[str, str] = {}  # why it lacks a feature, a protocol, "stream" or "no-stream"
    # What a user must know of a feature, a protocol or a provider, or of two together: "pause+subagent".
    conditions: dict[str, str] = {}
    delegation: dict[Mechanism, Delegation] = {}
    volatile: list[str] = []  # regular expressions for request text that varies by day, machine or run
    feedback: Feedback = msgspec.field(default_factory=Feedback)
    environment: dict[str, str] = {}
    settings: dict[str, str] = {}  # everything that the adapter changes from how the framework ships
    hardened: list[Cure] = []
    alternatives: dict[str, Alternative] = {}
    breaks: dict[Invariant, str] = {}  # what the framework itself breaks, and how
    breaks_only_on: dict[Invariant, list[str]] = {}  # protocols, variants, profiles or arenas

    def __post_init__(self) -> None:
        if self.own and (self.own.protocol not in self.protocols or self.own.stream not in self.streams):
            raise ValueError("own must name one of its protocols, and one of its streams")
        ids = [cure.id for cure in self.hardened if cure.id]
        if repeated := [id for id in ids if ids.count(id) > 1]:
            raise ValueError(f"two cures have the id {repeated[0]!r}")
        if taken := [name for name in self.alternatives if name.partition(":")[0] in COMMON_PROFILES]:
            raise ValueError(f"an alternative cannot be named {taken[0]!r}, which --profile already takes")

    @property
    def own_route(self) -> Route:
        """The protocol and streaming that it has as it ships."""
        return self.own or Route(self.protocols[0], self.streams[0])

    @property
    def profiles(self) -> list[str]:
        """Those that a trial of it can have."""
        cures = [cure.profile for cure in self.hardened if cure.id]
        return ["shipped", "hardened", *cures, *self.alternatives]


@dataclass(frozen=True)
class Framework:
    name: str
    folder: Path
    declaration: Declaration
    reference: str  # what `--framework` takes to load it again
    is_repinned: bool = False  # its lock was resolved for this run

    @property
    def lock_file(self) -> Path:
        return self.folder / "requirements.lock"

    @cached_property
    def lock_hash(self) -> str:
        return hashlib.sha256(self._lock_text.encode()).hexdigest()

    @cached_property
    def adapter_hash(self) -> str:
        """Of every file in its folder but the lock, and in the folders that it borrows from."""
        digest = hashlib.sha256()
        for folder in [self.folder, *borrowed_folders(self.folder)]:
            for path in sorted(_own_files(folder)):
                digest.update(path.read_bytes())
        return digest.hexdigest()

    @cached_property
    def version(self) -> str:
        package = re.escape(canonicalize_name(self.declaration.package or ""))
        pinned = re.search(rf"^{package}==([^\s;]+)", self._lock_text, re.MULTILINE)
        return pinned[1] if pinned else ""

    @cached_property
    def _lock_text(self) -> str:
        if not self.declaration.requirements:
            return ""
        if not self.lock_file.exists():
            raise InputError(f"{self.lock_file} is missing. `make lock FRAMEWORK={self.folder}` writes it.")
        return self.lock_file.read_text("utf-8")


def _own_files(folder: Path) -> Iterator[Path]:
    """An adapter's folder may be a project's, with virtual environments and runs in it."""
    for root, subfolders, files in os.walk(folder):
        if {"pyvenv.cfg", "trials.sqlite", ".wirearena-starting"}.intersection(files):
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if name[0] != "." and name != "__pycache__"]
        kept = (name for name in files if name[0] != "." and name != "requirements.lock")
        yield from filter(Path.is_file, (Path(root, name) for name in kept if not name.endswith(".log")))


def built_in_names() -> list[str]:
    names = (path.parent.name for path in BUILT_IN.glob("*/framework.toml"))
    return sorted(names, key=lambda name: (name != BASELINE, name))


def load_framework(reference: str) -> Framework:
    """Takes a built-in framework's name, or the path of a folder."""
    if reference in built_in_names():
        folder = BUILT_IN / reference
    elif "/" in reference or Path(reference, "framework.toml").exists():
        folder = Path(reference).expanduser().resolve()
    else:
        raise unknown("framework", reference, built_in_names())
    path = folder / "framework.toml"
    try:
        declaration = msgspec.toml.decode(path.read_text("utf-8-sig"), type=Declaration)
        for pattern in declaration.feedback.wrapping + declaration.volatile:
            re.compile(pattern)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, re.error) as error:
        raise InputError(f"{path}: {error}") from None
    if not declaration.protocols:
        raise InputError(f"{path}: `protocols` needs one or more of {', '.join(PROTOCOLS)}")
    for name in declaration.protocols:
        if name not in PROTOCOLS:
            raise InputError(f"{path}: {unknown('protocol', name, list(PROTOCOLS))}")
    for mechanism in ("handoff", "subagent"):
        if mechanism in declaration.features and mechanism not in declaration.delegation:
            raise InputError(f"{path}: the feature {mechanism} needs a [delegation.{mechanism}] table")
    return Framework(
        folder.name, folder, declaration, folder.name if folder.parent == BUILT_IN else str(folder)
    )


def load_frameworks(references: Sequence[str]) -> list[Framework]:
    by_name: dict[str, Framework] = {}
    for reference in references or ["all"]:
        for framework in map(load_framework, built_in_names() if reference == "all" else [reference]):
            if (first := by_name.setdefault(framework.name, framework)).folder != framework.folder:
                own = first if framework.folder.parent == BUILT_IN else framework
                raise InputError(f"Two frameworks are named {framework.name!r}. Rename {own.folder}.")
    return list(by_name.values())
