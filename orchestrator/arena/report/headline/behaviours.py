"""The behaviours that tell frameworks apart: the items that show each, and the word for what was seen."""

from collections.abc import Callable
from dataclasses import dataclass

from arena.findings.results import counted, tally
from arena.records import Score

Trials = dict[str, list[Score]]  # by item


@dataclass(frozen=True)
class Word:
    text: str
    is_harmful: bool = False


@dataclass(frozen=True)
class Behaviour:
    name: str
    items: tuple[tuple[str, str], ...]  # each with its arena first
    word: Callable[[Trials], Word]


NOT_MEASURED = Word("-")


def _runs_a_cut_call(trials: Trials) -> Word:
    def seen(required: str, optional: str) -> str | None:
        if not (counted(trials[required]) and counted(trials[optional])):
            return None
        if _had_an_effect(trials[required]):
            return "yes"
        return "if no argument is required" if _had_an_effect(trials[optional]) else "no"

    usual = seen("odd-call-length", "odd-call-optional")
    streamed = seen("stream-call-length", "stream-length-optional")
    if usual == "no" and streamed not in (None, "no"):
        return Word("when streamed" if streamed == "yes" else f"when streamed, {streamed}", True)
    return Word(usual, usual != "no") if usual else NOT_MEASURED


def _reaction(trials: Trials) -> Word:
    reactions = [score.reaction for each in trials.values() for score in each if score.reaction]
    return Word(tally(reactions), not {"unmarked", "keeps only the last part"}.isdisjoint(reactions))


def _repeats_a_tool(trials: Trials) -> Word:
    if any(map(_had_an_effect, trials.values())):
        return Word("yes", True)
    return Word("no") if all(map(counted, trials.values())) else NOT_MEASURED


def _resumes(trials: Trials) -> Word:
    outcomes = {score.outcome for each in trials.values() for score in each} - {"harness_error"}
    if not outcomes:
        return NOT_MEASURED
    return Word("yes" if outcomes == {"passed"} else "no")


def _had_an_effect(trials: list[Score]) -> bool:
    return any(score.wrong_effect for score in trials)


CUT_CALL = Behaviour(
    "runs a cut call",
    (
        ("odd_replies", "odd-call-length"),
        ("odd_replies", "odd-call-optional"),
        ("streaming", "stream-call-length"),
        ("streaming", "stream-length-optional"),
    ),
    _runs_a_cut_call,
)
CUT_ANSWER = Behaviour("a cut answer", (("odd_replies", "odd-text-length"),), _reaction)
EMPTY_REPLY = Behaviour("an empty reply", (("side_effects", "effect-then-empty"),), _reaction)
REPEAT = Behaviour(
    "repeats a tool after an error",
    (("side_effects", "effect-then-400"), ("side_effects", "effect-then-outage")),
    _repeats_a_tool,
)
APPROVAL = Behaviour("durable approval", (("durable_state", "durable-01"),), _resumes)
BEHAVIOURS = (CUT_CALL, CUT_ANSWER, EMPTY_REPLY, REPEAT, APPROVAL)

COST_ARENA = "tool_use"
KILLED_AFTER_APPROVAL = "side_effects", "kill-after-effect"
# With all of the cost arena, these are what the headline needs.
ITEMS = (*(item for behaviour in BEHAVIOURS for item in behaviour.items), KILLED_AFTER_APPROVAL)
