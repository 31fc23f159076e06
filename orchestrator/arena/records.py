"""What a run stores. Stored runs hold these, so a field may be added, with a default, but not changed."""

from functools import cache
from operator import add, attrgetter
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import astuple

from arena.frameworks import Declaration, Invariant
from arena_gateway.billing.budget import Spent

FORMAT_VERSION = 1

Outcome = Literal[
    "unsupported", "harness_error", "crashed", "timed_out", "raised", "silent", "failed", "passed"
]


class Entry(Struct, frozen=True, kw_only=True):
    """What gets a row in a table."""

    framework: str
    version: str = ""
    variant: str = "default"
    profile: str = "shipped"
    protocol: str = "chat"
    stream: bool = False

    @property
    def entry(self) -> "Entry":
        return _entry(_entry_fields(self))


_entry_fields = attrgetter(*Entry.__struct_fields__)


@cache  # a run has few entries, and its report asks each trial for its own many times
def _entry(fields: tuple[Any, ...]) -> Entry:
    return Entry(**dict(zip(Entry.__struct_fields__, fields, strict=True)))


class TrialKey(Entry, frozen=True, kw_only=True):
    arena: str
    item: str
    repeat: int

    @property
    def key(self) -> tuple[Any, ...]:
        return _key_fields(self)


_key_fields = attrgetter(*TrialKey.__struct_fields__)


class Split(Struct, frozen=True):
    instructions: int = 0
    framework: int = 0
    tools: int = 0
    history: int = 0

    def __add__(self, other: "Split") -> "Split":
        return Split(*map(add, astuple(self), astuple(other)))


class Breach(Struct, frozen=True):
    invariant: Invariant
    detail: str
    declared: bool


class ToolUse(Struct, frozen=True):
    name: str
    arguments: dict[str, Any]


class Score(TrialKey, frozen=True, kw_only=True):
    """All that reports say of a trial. It derives from the capture and the worker's result."""

    outcome: Outcome
    cause: str | None = None
    wrong_effect: bool = False  # a tool ran twice, unapproved, denied, or from a call that was cut
    notes: list[str] = []
    answer: str | None = None
    llm_calls: int = 0
    scripted_calls: int = 0
    attempts: int = 0
    request_bytes: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tokens_estimated: bool = True
    cost: float | None = None  # US dollars at list prices, where a real model was asked and has a price
    bytes_by_source: Split = Split()
    tokens_by_source: Split = Split()
    tool_runs: list[ToolUse] = []
    breaches: list[Breach] = []
    pauses: int = 0
    state_bytes: int = 0  # the largest JSON state of a pause
    folder_bytes: int = 0  # the largest folder of a pause
    reported_prompt_tokens: list[int | None] = []  # the framework's own figure at the end of each leg
    contacts: list[str] = []
    skipped_sleeps: list[float] = []
    seconds: float = 0.0
    requests_hash: str = ""  # of their exact bytes, which spares a comparison from reading them

    @property
    def is_our_fault(self) -> bool:
        return self.outcome == "harness_error" or any(not breach.declared for breach in self.breaches)


class Settings(Struct, kw_only=True):
    """What the user asked for, with the defaults filled in."""

    mode: str = "mock"
    runtime: str = "local"
    items: list[str] = []  # empty: all
    repeat: int = 1
    protocols: list[str] = []  # empty: each framework's default
    streams: list[bool] = []  # likewise
    variants: list[str] = []  # empty: all
    profiles: list[str] = []  # empty: shipped
    real_time: bool = False
    provider: str | None = None  # in live mode: the upstream's host, less whatever may name an account
    origin: str | None = None  # a digest of its scheme, host and port, by which a resume knows it again
    key_env: str | None = None  # the variable that the user named for its key
    price: list[str] = []  # as --price gave it
    max_cost: float | None = None  # None: the default, which a model with no price is not held to
    max_requests: int | None = None
    recording: str | None = None  # in replay mode: the folder
    paced: bool = False
    volatile: list[str] = []  # the patterns that --volatile gave
    trust_model_code: bool = False
    model: str | None = None  # None: the protocol's default
    temperature: float = 0.0
    max_calls: int | None = None  # None: enough for each item's script
    timeout: float = 60.0
    deadline: float = 120.0

    @property
    def is_traffic(self) -> bool:
        """Whether it holds one client's traffic, from `serve` or `wrap`, and not trials of ours."""
        return self.runtime == "none"


class Footprint(Struct, kw_only=True):
    packages: int
    installed_bytes: int
    import_seconds: float  # CPU time to start a worker
    memory_bytes: int  # resident, once started


class FrameworkRecord(Struct, kw_only=True):
    reference: str  # what `--framework` takes to load it again
    version: str
    lock_hash: str
    adapter_hash: str
    declaration: Declaration
    packages: dict[str, str] = {}
    image: str | None = None  # the digest of the worker's image, in the Docker runtime
    footprint: Footprint | None = None


class Manifest(Struct, kw_only=True):
    format_version: int
    wirearena: str
    created: str
    platform: str
    settings: Settings
    entries: list[Entry]
    frameworks: dict[str, FrameworkRecord]
    arena_hashes: dict[str, str]
    input_hashes: dict[str, str] = {}  # of the other files that shape results: Python tools, a recording
    planned_trials: int
    spent: Spent = field(default_factory=Spent)
    images: dict[str, str] = {}  # digests of the images that are no framework's

    def volatile(self, framework: str) -> list[str]:
        """The patterns of request text that varies from run to run."""
        return self.frameworks[framework].declaration.volatile + self.settings.volatile


def total_cost(costs: list[float | None]) -> float | None:
    """None unless each is known: part of a cost is not the cost."""
    return sum(filter(None, costs)) if costs and None not in costs else None
