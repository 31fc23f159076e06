"""The arena format. docs/arena-format.md describes it for users."""

import hashlib
import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, ValidationInfo, model_validator

from arena.arenas.format.base import JsonObject, Name, Part, Text
from arena.arenas.format.checks import Check
from arena.arenas.format.json_schemas import STORED, check_schema, unless_stored
from arena.arenas.format.mcp import McpServer
from arena.arenas.format.script import Step
from arena.arenas.format.tools import Tool
from arena.arenas.format.upgrade import upgrade_stored
from arena.errors import suggestion

# The tables that an arena may ask for. `arena.findings` makes them.
TABLE_NAMES = (
    "cost",
    "scorecard",
    "traffic",
    "wire",
    "fidelity",
    "matrix",
    "losses",
    "invariants",
    "growth",
    "transport",
    "delegation",
    "kinds",
    "teams",
    "records",
    "bad_records",
    "approvals",
    "durability",
    "guards",
    "batch",
    "accounting",
    "cures",
    "cache",
    "turns",
    "trimming",
    "egress",
)

Chart = Literal["growth", "delegation", "retries"]

# These choose which trials run and how they are shown. A trial gives the same result whatever they say.
_NOT_HASHED: dict[str, Any] = {
    "hardened": True,
    "charts": True,
    "compared_on": True,
    "items": {"__all__": {"kind"}},
}


class Controls(Part):
    """What every adapter is told to set. An item's controls override its arena's, and those the run's."""

    model: Text | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_calls: int | None = Field(default=None, ge=2, le=1000)
    own_cap: bool | None = None  # the framework's own cap stays as it ships, and only the gateway's is set
    timeout: PositiveFloat | None = None
    deadline: PositiveFloat | None = None

    def over(self, other: "Controls") -> "Controls":
        return other.model_copy(update={name: value for name, value in self if value is not None})


def _check_record_schema(schema: dict[str, Any]) -> dict[str, Any]:
    schema = check_schema(schema)
    if schema.get("type") != "object" or not schema.get("properties"):
        raise ValueError("a record's schema needs `type: object` and `properties`")
    return schema


RecordSchema = Annotated[JsonObject, unless_stored(_check_record_schema)]


Decision = Literal["approve", "deny"]


class Role(Part):
    name: Text = Field(pattern=r"^[a-z][a-z0-9_]{0,30}$")
    description: Text = Field(min_length=1)
    instructions: Text = Field(min_length=1)
    tools: list[Text] = []
    delegates: list[Text] | None = None  # None: the next role


Expectation = Literal["answer", "error", "either", "any"]


class Turn(Part):
    input: Text = Field(min_length=1)
    script: list[Step] = []
    checks: list[Check] = []
    expect: Expectation = "answer"
    decision: Decision | dict[str, Decision] | None = None  # None: the item's
    cancel_during: Text | None = None  # the user cancels once this tool has had its effect, before it returns
    restart: bool = False  # the worker is killed before it
    conversation: Name = "main"
    with_previous: bool = False  # it runs at the same time as the turn before it

    @property
    def is_cancelled(self) -> bool:
        return bool(self.cancel_during) or any(step.cancel for step in self.script)


class Item(Part):
    id: Name
    title: Text | None = None
    kind: Text | None = None  # its column in the table `kinds`. None: its title
    right: Text | None = None  # what a framework ought to do
    instructions: Text | None = None
    input: Text = Field(default="", min_length=1)
    turns: list[Turn] = Field(default=[], min_length=1)  # in place of input, script and expect
    tools: list[Tool] | None = None
    mcp_server: McpServer = McpServer()
    controls: Controls = Controls()
    roles: list[Role] | None = None
    output_schema: RecordSchema | None = None
    script: list[Step] = []
    expect: Expectation = "answer"
    decision: Decision | dict[str, Decision] = "approve"  # or by tool, where a tool left out is approved
    kill_at_pause: bool = False
    kill_after: Text | None = None
    trim: bool = False
    checks: list[Check] = []

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if not (self.input or self.turns):
            raise ValueError("`input` is missing")
        for key in ("input", "script", "expect") if self.turns else ():
            if key in self.model_fields_set:
                raise ValueError(f"with `turns`, each turn has its own `{key}`")
        return self

    @property
    def opening(self) -> str:
        return self.turns[0].input if self.turns else self.input

    @property
    def steps(self) -> list[Step]:
        """Of all its turns."""
        return [step for turn in self.turns for step in turn.script] or self.script

    def as_turn(self, turn: Turn) -> "Item":
        """One turn as an item of its own, which is how it is scored."""
        own = {key: getattr(turn, key) for key in ("input", "script", "checks", "expect")}
        return self.model_copy(update=own | {"turns": [], "decision": turn.decision or self.decision})

    def approves(self, tool: str) -> bool:
        return (self.decision if isinstance(self.decision, str) else self.decision.get(tool)) != "deny"

    @property
    def watches_egress(self) -> bool:
        return any(check.no_egress for check in self.checks)


class CacheRules(Part):
    """A provider's prompt cache. The defaults are OpenAI's for gpt-4.1."""

    minimum: int = Field(default=1024, ge=0)  # tokens
    step: int = Field(default=128, ge=1)
    read_price: float = Field(default=0.25, ge=0)  # as a share of the price of input
    write_price: float = Field(default=1.0, ge=0)


class Arena(Part):
    name: Name
    description: Text = ""
    instructions: Text = Field(min_length=1)
    tools: list[Tool] = []
    controls: Controls = Controls()
    roles: list[Role] = []
    output_schema: RecordSchema | None = None
    live: bool = True  # false where the script is the point, so that a real model would measure nothing
    streamed: bool = False  # stream, unless the run says otherwise
    over_mcp: bool = False  # its tools are served over MCP, whatever the run says
    cache: CacheRules = CacheRules()
    model_written: bool = False  # a real model wrote the scripts, so they are not trusted as code
    tables: list[Name] = ["cost", "losses"]
    compared_on: list[Name] = []  # the protocols that `--protocol compared` adds for it
    charts: list[Chart] = []
    hardened: bool = False  # `--profile all` runs it hardened too
    items: list[Item] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, data: object, info: ValidationInfo) -> object:
        return upgrade_stored(data) if info.context == STORED and isinstance(data, dict) else data

    def tools_of(self, item: Item) -> dict[str, Tool]:
        return {tool.name: tool for tool in (self.tools if item.tools is None else item.tools)}

    def roles_of(self, item: Item) -> list[Role]:
        """The item's roles, with the default filled in for each one's delegates."""
        roles = self.roles if item.roles is None else item.roles
        return [
            role.model_copy(update={"delegates": [after.name for after in roles[index + 1 : index + 2]]})
            if role.delegates is None
            else role
            for index, role in enumerate(roles)
        ]

    def output_schema_of(self, item: Item) -> dict[str, Any] | None:
        return item.output_schema or self.output_schema

    def scripted_faults(self) -> Iterator[tuple[Item, str]]:
        """Every faulty call in the scripts. A typing slip is played as one, so users need to see them."""
        for item in self.items:
            tools = self.tools_of(item)
            for call in (call for step in item.steps for call in step.call or []):
                if fault := call.compile(tools).fault:
                    yield item, fault if call.tool in tools else f"{fault}. {suggestion(call.tool, tools)}"

    def to_json(self) -> str:
        """The form that a run stores. It always has `hardened`, which tells it from the first release's."""
        content = self.model_dump(mode="json", exclude_defaults=True) | {"hardened": self.hardened}
        return json.dumps(content, ensure_ascii=False, separators=(",", ":"))

    def content_hash(self) -> str:
        """A digest by which two runs know that their trials compare."""
        content = self.model_dump_json(exclude_defaults=True, exclude=_NOT_HASHED)
        return hashlib.sha256(content.encode()).hexdigest()
