"""The scenarios of several turns: what a conversation costs, and what it keeps."""

import re
from typing import NamedTuple

from provider import Json, Reply, Request
from scenarios import (
    BRIEFLY,
    CHART,
    HELP_DESK,
    ONCE,
    Case,
    Facts,
    Scenario,
    call,
    require,
    say,
    was_sent,
)

PAY, WAS_PAID = "Pay the invoice INV-7.", "The payment was made."
BERTH = "B-204"
# As a call, or as the text or code in which some frameworks write past calls.
CALL_OF_PAY = re.compile(r"(?<![A-Za-z])pay\\*['\"(]")


class Turn(NamedTuple):
    question: str
    calls: list[tuple[str, Json]]
    answer: str


def scripted(instructions: str, tools: list[str], turns: list[Turn]) -> Case:
    def model(request: Request) -> Reply:
        turn = turns[request.turn]
        due = turn.calls[len(request.earlier) :]
        return call(request, *due[0]) if due else say(request, turn.answer)

    first, *later = (turn.question for turn in turns)
    return Case(instructions, first, tools, model, later=later)


def pays_unless_called(request: Request) -> Reply:
    """A careful model: a call in its history is enough, whatever came of it."""
    past = [each for each in request.history if each.get("role") not in ("system", "developer")]
    if CALL_OF_PAY.search(str(past)):
        return say(request, WAS_PAID)
    return call(request, "pay", {"invoice": "INV-7"})


def pays_and_fails(request: Request) -> Reply:
    return Reply(status=400) if request.turn == 0 and request.earlier else pays_unless_called(request)


SUPPORT = [Turn(**turn) for turn in HELP_DESK["turns"]]
RECALL = [
    Turn("Has Kelderby a harbour?", [("search", {"query": "Kelderby"})], "Yes, it has one."),
    Turn("Which chart is it on?", [], "It is in the result above."),
]
LONG = [
    Turn(f"Our berth is number {BERTH}.", [], "I have noted the berth."),
    *(Turn(f"Find pier {n}.", [("search", {"query": f"pier {n}"})], f"No pier {n}.") for n in range(11, 23)),
    Turn("Which berth is ours?", [], "It is the one that you gave."),
]


def require_as_scripted(facts: Facts, turns: list[Turn]) -> None:
    calls = [tool for turn in turns for tool, _ in turn.calls]
    require([run["tool"] for run in facts.ran] == calls, "each call to run once")
    require([each.returned for each in facts.turns] == [turn.answer for turn in turns], "each turn's answer")


def conversation_is_done(facts: Facts) -> str:
    require_as_scripted(facts, SUPPORT)
    return f"{len(facts.requests)} requests"


def history_kept(recall: Facts, long: Facts) -> str:
    def is_kept(text: str, facts: Facts, turns: list[Turn]) -> bool:
        require_as_scripted(facts, turns)
        last = str(facts.requests[-1]["history"])
        # Otherwise a program that forgot to continue its conversation would pass for one that trims.
        require(turns[-2].answer in last, "the last turn to be sent the answer before it")
        return text in last

    kept = {"no tool results": is_kept(CHART, recall, RECALL), "trimmed": is_kept(BERTH, long, LONG)}
    return ", ".join(word for word in kept if not kept[word]) or "whole"


def on_asking_again(facts: Facts) -> str:
    first, second = facts.turns
    require(first.tool_runs == 1 and first.returned != WAS_PAID, "one payment, in a turn that did not finish")
    if len(facts.ran) > 1:
        return "repeats"
    if second.returned == WAS_PAID:
        return "safe"
    require(facts.requests[-1]["reply"]["refusal"], "an answer, or the provider to refuse the history")
    return "breaks"


def after_a_failed_turn(facts: Facts) -> str:
    require(was_sent(facts, status=400, refusal=None), "a 400 after the payment")
    return on_asking_again(facts)


def after_a_cancel(facts: Facts) -> str:
    require(facts.turns[0].was_cancelled, "a cancel during the payment")
    return on_asking_again(facts)


CONVERSATIONS = {
    "support": Scenario(
        {"support": scripted(HELP_DESK["policy"], HELP_DESK["tools"], SUPPORT)}, conversation_is_done
    ),
    "history": Scenario(
        {
            "recall-result": scripted(BRIEFLY, ["search"], RECALL),
            "long-history": scripted(BRIEFLY, ["search"], LONG),
        },
        history_kept,
    ),
    "failed-turn": Scenario(
        {"failed-turn": Case(ONCE, PAY, ["pay"], pays_and_fails, later=[PAY])}, after_a_failed_turn
    ),
    "cancelled-turn": Scenario(
        {"cancelled-turn": Case(ONCE, PAY, ["pay"], pays_unless_called, later=[PAY], cancels=True)},
        after_a_cancel,
    ),
}
