"""What a run says of itself."""

from typing import Literal

from msgspec import Struct, field

from arena.frameworks import Declaration
from arena.records.keys import Entry
from arena_gateway.billing.budget import Spent

FORMAT_VERSION = 2
SCORING_VERSION = 2  # it rises when the same behaviour gets another verdict

# trials: items that we ran through frameworks. traffic: what one client sent to `serve` or `wrap`.
RunKind = Literal["trials", "traffic"]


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
    tools: list[str] = []  # empty: functions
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


class Versioned(Struct):
    """The part of a manifest that every format has."""

    format_version: int


class Manifest(Versioned, kw_only=True):
    kind: RunKind = "trials"
    scoring_version: int = 1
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

    @property
    def is_traffic(self) -> bool:
        return self.kind == "traffic"

    def volatile(self, framework: str) -> list[str]:
        """The patterns of request text that varies from run to run."""
        return self.frameworks[framework].declaration.volatile + self.settings.volatile
