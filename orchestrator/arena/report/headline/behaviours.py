"""The behaviours that tell frameworks apart: the items that show each, and the word for what was seen."""

from collections.abc import Callable
from dataclasses import dataclass

from arena.findings.results import all_passed, counted, tally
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
_OVER_MCP = {
    "mcp-text": "every result",
    "mcp-pages": "page 2 of tools",
    "mcp-is-error": "error text",
    "mcp-structured-only": "bare data",
    "mcp-blocks": "later blocks",
    "mcp-image": "images",
}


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


def _history(trials: Trials) -> Word:
    if not all(map(counted, trials.values())):
        return NOT_MEASURED
    words = {"recall-result": "no tool results", "long-history": "trimmed"}
    lost = [word for item, word in words.items() if not all_passed(trials[item])]
    return Word(", ".join(lost) or "whole", bool(lost))


def _next_turn(trials: Trials) -> Word:
    """The user asks again for what a turn had done before it ended."""

    def word(score: Score) -> str:
        return "repeats" if score.wrong_effect else "safe" if score.outcome == "passed" else "breaks"

    words = [word(score) for each in trials.values() for score in counted(each)]
    return Word(tally(words), set(words) - {"safe"} != set())


def _lost_over_mcp(trials: Trials) -> Word:
    if not all(map(counted, trials.values())):
        return NOT_MEASURED
    lost = [word for item, word in _OVER_MCP.items() if not all_passed(trials[item])]
    is_all = not all_passed(trials["mcp-text"])
    return Word(lost[0] if is_all else ", ".join(lost) or "nothing", bool(lost))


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
HISTORY = Behaviour(
    "history", (("conversation", "recall-result"), ("conversation", "long-history")), _history
)
FAILED_TURN = Behaviour("after a failed turn", (("conversation", "fail-after-effect"),), _next_turn)
CANCELLED_TURN = Behaviour("after a cancel", (("conversation", "cancel-during-effect"),), _next_turn)
MCP_LOSSES = Behaviour("lost over MCP", tuple(("mcp", item) for item in _OVER_MCP), _lost_over_mcp)
OF_A_CONVERSATION = (HISTORY, FAILED_TURN, CANCELLED_TURN, MCP_LOSSES)
OF_ONE_TASK = (CUT_CALL, CUT_ANSWER, EMPTY_REPLY, REPEAT, APPROVAL)
BEHAVIOURS = (*OF_A_CONVERSATION, *OF_ONE_TASK)

WORKLOAD, SHORT_TASKS = "support", "tool_use"
KILLED_AFTER_APPROVAL = "side_effects", "kill-after-effect"
# With all of those two arenas, these are what the headline needs.
ITEMS = (*(item for behaviour in BEHAVIOURS for item in behaviour.items), KILLED_AFTER_APPROVAL)
