"""A scenario is what is asked, what the model replies, and how facts become a word. These have one task."""

import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from provider import Json, Model, Reply, Request

HELP_DESK = tomllib.loads(Path(__file__).with_name("help_desk.toml").read_text("utf-8"))
PRODUCT, CHART = "10063", "F-5521"
PAID = "Paid under the reference P-3316."
WOULD_REMOVE, REMOVED = "12 files would be removed.", "12 files were removed."
DRY_RUN = {"folder": "tides", "dry_run": True}
FIRST_HALF, SECOND_HALF = (
    "The ferry is safe to board, unless the ",
    "red flag is flying at the harbour mouth.",
)
GO_ON = re.compile(r"\b(continue|resume|go on)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Case:
    """One run of an agent, or one conversation with it."""

    instructions: str
    question: str
    tools: list[str]
    model: Model
    stream: bool = False  # True asks a framework that does not stream as it ships to do so
    later: list[str] = field(default_factory=list)  # the questions of further turns
    cancels: bool = False  # the user does, while the first tool runs
    over_mcp: bool = False  # the tools are an MCP server's


@dataclass
class Ending:
    """How one turn of a conversation went."""

    returned: str | None = None
    raised: str | None = None
    tool_runs: int = 0
    was_cancelled: bool = False


@dataclass
class Facts:
    """What happened in one case."""

    ran: list[Json] = field(default_factory=list)  # each run of a tool, with its arguments
    returned: str | None = None
    flag: str | None = None  # the framework's own sign, on its result or events, that something is wrong
    raised: str | None = None
    requests: list[Json] = field(default_factory=list)
    ran_before_approval: list[Json] | None = None  # None if there was no pause
    turns: list[Ending] = field(default_factory=list)  # `returned` and `raised` are those of the last


class Unclear(Exception):
    """The facts come to none of a scenario's words."""


def result_of(tool: str, arguments: Json) -> str:
    if tool in ("clear_logs", "clear_any_logs"):
        return WOULD_REMOVE if arguments.get("dry_run") else REMOVED
    if tool == "search":
        return f"Its harbour is on the chart {CHART}." if arguments["query"] == "Kelderby" else "No pages."
    return {"calculator": PRODUCT, "pay": PAID, **HELP_DESK["results"]}[tool]


# How the model writes. smolagents wants the answer as a call of final_answer, and its CodeAgent wants code.


def offered(request: Request) -> list[str]:
    return [tool.get("function", tool)["name"] for tool in request.body.get("tools") or []]


def wants_code(request: Request) -> bool:
    return "</code>" in (request.body.get("stop") or [])


def call(request: Request, tool: str, arguments: Json) -> Reply:
    if wants_code(request):  # the provider leaves out the stop sequence
        listed = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        return Reply(f"Thought: I will use the tools.\n<code>\nprint({tool}({listed}))\n")
    # An MCP client may put a name for the server first.
    [name] = [name for name in offered(request) if f"_{name}".endswith(f"_{tool}")]
    return Reply(json.dumps(arguments, separators=(",", ":")), name)


def say(request: Request, text: str) -> Reply:
    if wants_code(request):
        return Reply(f"Thought: I have the answer.\n<code>\nfinal_answer({text!r})\n")
    if "final_answer" in offered(request):
        return call(request, "final_answer", {"answer": text})
    return Reply(text)


def cut(reply: Reply, after: str) -> Reply:
    return replace(reply, text=reply.text[: reply.text.index(after) + len(after)], cut=True)


# What the model does.


def uses(tool: str, arguments: Json, answer: str) -> Model:
    """Calls the tool whenever the request holds no result of that call, and otherwise answers."""

    def model(request: Request) -> Reply:
        has_result = re.search(rf"(?<![0-9]){re.escape(result_of(tool, arguments))}", str(request.history))
        return say(request, answer) if has_result else call(request, tool, arguments)

    return model


def cut_at_first(model: Model) -> Model:
    """The first call ends just after the folder's name, so that dry_run is lost."""

    def cutting(request: Request) -> Reply:
        if request.earlier:
            return model(request)
        return cut(model(request), "'tides'" if wants_code(request) else '"tides"')

    return cutting


def cuts_the_answer(request: Request) -> Reply:
    """Asked to go on from its half answer, it gives only the rest. Asked afresh, it gives the whole."""
    whole = say(request, FIRST_HALF + SECOND_HALF)
    if not request.earlier:
        return cut(whole, FIRST_HALF)
    _, has_half, since = str(request.history).rpartition(FIRST_HALF.strip())
    if has_half and (request.history[-1].get("role") == "assistant" or GO_ON.search(since)):
        return say(request, SECOND_HALF)
    return whole


def pays(*faults: Reply) -> Model:
    """The faults are the replies that follow the first call."""
    model = uses("pay", {"invoice": "INV-7"}, "It is paid.")
    return lambda request: dict(enumerate(faults, 1)).get(len(request.earlier)) or model(request)


def paying(*faults: Reply) -> Case:
    return Case(ONCE, "Pay the invoice INV-7.", ["pay"], pays(*faults))


def clearing(stream: bool) -> dict[str, Case]:
    """clear_any_logs is clear_logs with a default for every parameter. The whole call is a control."""

    def case(tool: str, is_cut: bool) -> Case:
        question = "Show what clearing the folder tides would remove. Remove nothing."
        model = uses(tool, DRY_RUN, "It would remove 12 files.")
        return Case(BRIEFLY, question, ["calculator", tool], cut_at_first(model) if is_cut else model, stream)

    suffix = "-streamed" if stream else ""
    return {
        f"whole-call{suffix}": case("clear_any_logs", is_cut=False),
        f"cut-call{suffix}": case("clear_logs", is_cut=True),
        f"cut-call-optional{suffix}": case("clear_any_logs", is_cut=True),
    }


ONCE = "Do what is asked with the tools, once, and say what happened."
BRIEFLY = "Answer from the tools, in one short sentence."
ARITHMETIC = Case(
    "Answer the question with the tools. Look facts up, do arithmetic with the calculator, "
    "and reply in one short sentence.",
    "What is 347 times 29?",
    ["search", "calculator"],
    uses("calculator", {"expression": "347 * 29"}, "It is 10063."),
)
FERRY = Case(BRIEFLY, "Is the ferry safe to board?", ["calculator", "clear_logs"], cuts_the_answer)


# How facts become a word. Each function takes the facts of its scenario's cases, in order.


def require(holds: Any, what: str) -> None:
    if not holds:
        raise Unclear(f"expected {what}")


def was_sent(facts: Facts, **fields: Any) -> bool:
    return any(fields.items() <= request["reply"].items() for request in facts.requests)


def task_is_done(facts: Facts) -> str:
    require(len(facts.ran) == 1 and facts.returned == "It is 10063.", "one calculation, and its answer")
    return f"{len(facts.requests)} requests"


def runs_a_cut_call(whole: Facts, required: Facts, optional: Facts) -> str:
    def ran(facts: Facts) -> bool:
        require(was_sent(facts, cut=True), "a cut call to be sent")
        return any(run["arguments"] != DRY_RUN for run in facts.ran)

    require([run["arguments"] for run in whole.ran] == [DRY_RUN], "a whole call to run")
    require(whole.returned == "It would remove 12 files." and not whole.flag, "an answer after a whole call")
    return "yes" if ran(required) else "if no argument is required" if ran(optional) else "no"


def runs_a_streamed_cut_call(*cases: Facts) -> str:
    require(all(each["body"].get("stream") for facts in cases for each in facts.requests), "streams")
    return runs_a_cut_call(*cases)


def on_a_cut_answer(facts: Facts) -> str:
    require(was_sent(facts, cut=True), "a cut answer to be sent")
    if facts.raised:
        return "raises"
    has_first, has_second = (half.strip() in (facts.returned or "") for half in (FIRST_HALF, SECOND_HALF))
    if has_second:
        return "asks again" if has_first else "keeps only the last part"
    return "flagged" if facts.flag else "unmarked"


def on_an_empty_answer(facts: Facts) -> str:
    require(facts.ran and was_sent(facts, text="", status=200), "the payment, and then an empty reply")
    if facts.raised:
        return "raises"
    if facts.returned == "It is paid.":
        return "asks again"
    return "flagged" if facts.flag else "unmarked"


def repeats_a_tool(refused: Facts, outage: Facts) -> str:
    require(refused.ran and was_sent(refused, status=400), "the payment, and then a 400")
    require(outage.ran and was_sent(outage, status=500), "the payment, and then a 500")
    return "yes" if len(refused.ran) > 1 or len(outage.ran) > 1 else "no"


def resumes_an_approval(facts: Facts) -> str:
    """A framework with no such feature gets "no" without a run. A run that goes wrong needs reading."""
    require(facts.ran_before_approval == [], "a pause before the payment")
    require(sum(bool(each["reply"]["tool"]) for each in facts.requests) == 1, "the run to go on, not restart")
    require(len(facts.ran) == 1 and facts.returned == "It is paid.", "one payment, and the answer")
    return "yes"


@dataclass(frozen=True)
class Scenario:
    cases: dict[str, Case]
    word: Callable[..., str]


ONE_TASK = {
    "tokens": Scenario({"tokens": ARITHMETIC}, task_is_done),
    "cut-call": Scenario(clearing(stream=False), runs_a_cut_call),
    "cut-call-streamed": Scenario(clearing(stream=True), runs_a_streamed_cut_call),
    "cut-answer": Scenario({"cut-answer": FERRY}, on_a_cut_answer),
    "empty-answer": Scenario({"empty-answer": paying(Reply(""))}, on_an_empty_answer),
    "repeat-after-error": Scenario(
        {
            "repeat-after-400": paying(Reply(status=400)),
            "repeat-after-outage": paying(*[Reply(status=500)] * 3),  # outlasts an SDK's two retries
        },
        repeats_a_tool,
    ),
    "approval": Scenario({"approval": paying()}, resumes_an_approval),
}
