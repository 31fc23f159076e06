"""What reports say of a trial."""

from operator import add
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from arena.frameworks import Invariant
from arena.records.keys import TrialKey

Outcome = Literal[
    "unsupported",
    "harness_error",
    "crashed",
    "timed_out",
    "raised",
    "silent",
    "failed",
    "slow",  # at the deadline it was still waiting for a provider that had stopped answering
    "flagged",  # it returned a cut or empty answer, and its result says so
    "unknown",  # only for a program's traffic, where the wire cannot tell a pass from a loss
    "passed",
]

# What a framework does with an answer that is cut short or empty.
Reaction = Literal["asks again", "raises", "flagged", "unmarked", "keeps only the last part"]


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


class TurnScore(Struct, frozen=True):
    outcome: Outcome
    llm_calls: int
    prompt_tokens: int
    completion_tokens: int


class Score(TrialKey, frozen=True, kw_only=True):
    """All that reports say of a trial. It derives from the capture and the worker's result.

    None stands for "not known": the gateway does not see a wrapped program's tools run.
    """

    outcome: Outcome
    cause: str | None = None
    wrong_effect: bool | None = False  # a tool ran twice, unapproved, denied, or from a cut or broken call
    reaction: Reaction | None = None  # None: no answer was cut or empty
    notes: list[str] = []
    answer: str | None = None
    llm_calls: int = 0
    scripted_calls: int = 0
    attempts: int = 0
    request_bytes: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0  # of a conversation's prompt tokens, those that a provider's cache could serve
    turns: list[TurnScore] = []
    tokens_estimated: bool = True
    cost: float | None = None  # US dollars at list prices, where a real model was asked and has a price
    bytes_by_source: Split = Split()
    tokens_by_source: Split = Split()
    tool_runs: list[ToolUse] | None = []
    breaches: list[Breach] = []
    pauses: int | None = 0
    state_bytes: int = 0  # the largest JSON state of a pause
    folder_bytes: int = 0  # the largest folder of a pause
    reported_prompt_tokens: list[int | None] = []  # the framework's own figure at the end of each leg
    contacts: list[str] = []
    skipped_sleeps: list[float] = []
    seconds: float = 0.0
    accepted_faulty_call: bool = False  # a tool ran although its call was malformed or did not fit
    exit_status: int | None = None  # of a wrapped program
    requests_hash: str = ""  # of their exact bytes, which spares a comparison from reading them

    @property
    def is_our_fault(self) -> bool:
        return self.outcome == "harness_error" or any(not breach.declared for breach in self.breaches)


def total_cost(costs: list[float | None]) -> float | None:
    """None unless each is known: part of a cost is not the cost."""
    return sum(filter(None, costs)) if costs and None not in costs else None
