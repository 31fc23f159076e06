"""Captures made by hand, for the cases that would fool a careless scorer."""

import json

import pytest

from arena.arenas.format.model import Arena
from arena.frameworks import Declaration, Feedback
from arena.records import Entry, Settings
from arena.scoring import score_trial
from arena.trials.task import Task
from arena.trials.trial import Trial
from arena_gateway.capture import Capture, Exchange, ToolRun
from arena_gateway.conversation import Call, Reply, Usage
from arena_worker.job import Result

QUESTION = "Is it 42\n17 units"
LOOK = Call("look", "{}", "a")
BROKEN = Call("nowhere", "{}", "b", fault="there is no such tool")
TOOL = {"name": "look", "description": "Look.", "results": [{"return": "x"}]}


def exchange(messages, reply, kind="turn"):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": QUESTION}, *messages]})
    return Exchange(
        protocol="chat", kind=kind, request=body.encode(), status=200, reply=reply, usage=Usage(9, 9)
    )


def by_id(text, call_id="a"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def as_user(text):
    return {"role": "user", "content": text}


def score(told, results=(), calls=(LOOK,), said="Yes.", answer=None, checks=(), between=(), **feedback):
    item = {"id": "i", "input": QUESTION, "script": [{"say": said}], "checks": list(checks)}
    arena = Arena.model_validate({"name": "a", "instructions": "Help.", "tools": [TOOL], "items": [item]})
    declaration = Declaration(title="", requirements=[], feedback=Feedback(**feedback))
    trial = Trial(Entry(framework="f"), declaration, Task(arena, arena.items[0], Settings()), 0)
    exchanges = [exchange([], Reply(calls=list(calls))), *between, exchange(told, Reply(said))]
    runs = [ToolRun(name="look", arguments={}, result=text, after=1, started=0) for text in results]
    return score_trial(
        trial, Capture(exchanges, runs), [Result("answered", said if answer is None else answer)], 0
    )


@pytest.mark.parametrize(
    ("told", "result", "feedback"),
    [
        ([by_id(" 17 units\n")], "17 units", {}),
        ([by_id('"a\\n\\u6f6e"')], "a\n潮", {}),
        ([by_id('{"result": "a\\nb"}')], "a\nb", {"result_key": "result"}),
        ([as_user("Observation: 17 units")], "17 units", {"wrapping": ["^Observation: "]}),
        ([by_id("17 units\n\nYou have asked this before.")], "17 units", {}),
        ([by_id("")], "", {}),
        ([by_id("17 units", "an id of its own")], "17 units", {}),
    ],
)
def test_a_whole_result_arrives(told, result, feedback):
    assert score(told, [result], **feedback).outcome == "passed"


@pytest.mark.parametrize(
    ("told", "result"),
    [
        ([], "17 units"),  # which the question holds too
        ([by_id("117 units")], "17 units"),
        ([by_id("one")], "one\ntwo"),
        ([{"role": "assistant", "content": "9 units"}], "9 units"),
    ],
)
def test_a_result_that_is_dropped_or_altered_is_a_silent_loss(told, result):
    assert score(told, [result]).outcome == "silent"


def test_a_result_under_another_calls_id_has_not_arrived():
    assert score([by_id("oops"), by_id("9", "b")], ["9"], [LOOK, BROKEN]).outcome == "silent"


def test_each_run_needs_its_own_result():
    twice = [LOOK, Call("look", "{}", "b")]
    assert score([as_user("9")], ["9", "9"], twice).outcome == "silent"
    assert score([as_user("9\n9")], ["9", "9"], twice).outcome == "passed"


def test_a_failed_call_is_reported_only_by_more_than_results_and_wrapping():
    settings = {"results": ["9"], "calls": [LOOK, BROKEN], "wrapping": ["^Observation:$"]}
    assert score([as_user("Observation:\n9")], **settings).outcome == "silent"
    assert score([as_user("Observation:\n9\nthat did not work")], **settings).outcome == "passed"
    assert score([by_id("9"), by_id("", "b")], **settings).outcome == "silent"


def test_a_result_seen_only_in_a_side_request_is_noted():
    scored = score([as_user("A summary.")], ["9"], between=[exchange([by_id("9")], Reply("…"), "side")])
    assert (scored.outcome, scored.notes[0].partition(":")[0]) == ("passed", "summarised")


def test_an_answer_that_is_not_the_models_is_a_silent_loss():
    assert score([by_id("9")], ["9"], answer="Sorry, need more steps.").outcome == "silent"


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        ({"contains": "17"}, "There are 17.", "There are 117, or 17.5."),
        ({"not_contains": "Canberra"}, "It does not say.", "CANBERRA"),
        ({"equals": "yes"}, "yes\n", "yes and no"),
        ({"matches": r"^\d+ m$"}, "12 m", "12 km"),
        ({"number": 1900}, "9 times 42 is not 1,900.", "It is 1900, or rather 1901."),
        ({"number": -5}, "It is -5.", "It is 9-5."),
        ({"sentences": [2, 3]}, "It is 2.4 m wide. It is old.", "It is 2.4 m wide."),
        ({"json_schema": {"required": ["a"]}}, '```json\n{"a": 1}\n```', '{"b": 1}'),
        ({"json_paths": {"a[1].b": 1}}, '{"a": [0, {"b": 1.0}]}', '{"a": [0, {"b": true}]}'),
    ],
)
def test_each_check_on_the_answer_can_pass_and_fail(check, right, wrong):
    outcomes = [score([by_id("9")], ["9"], said=said, checks=[check]).outcome for said in (right, wrong)]
    assert outcomes == ["passed", "failed"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"used": "look"}, {"used": "other"}),
        ({"tool_runs": {"look": 1}}, {"tool_runs": {"look": 2}}),
        ({"tool_order": [{"tool": "look"}]}, {"tool_order": [{"tool": "look", "arguments": {"a": 1}}]}),
        ({"tool_order": [{"tool": "look"}]}, {"tool_order": [{"tool": "look"}] * 2}),
        ({"llm_calls": 2}, {"llm_calls": 3}),
        ({"pauses": 0}, {"pauses": 1}),
    ],
)
def test_each_check_on_the_wire_can_pass_and_fail(right, wrong):
    assert [score([by_id("9")], ["9"], checks=[check]).outcome for check in (right, wrong)] == [
        "passed",
        "failed",
    ]


@pytest.mark.parametrize(("summaries", "outcome"), [(2, "passed"), (1, "silent")])
def test_like_results_may_each_go_to_a_side_request_of_their_own(summaries, outcome):
    aside = exchange([as_user("17 units")], Reply("In short."), "side")
    calls = [LOOK, Call("look", "{}", "b")]
    told = [by_id("In short."), by_id("In short.", "b")]
    assert score(told, ["17 units"] * 2, calls, between=[aside] * summaries).outcome == outcome


@pytest.mark.parametrize("schema", [{"properties": [1]}, {"properties": {"a": {"anyOf": 1}}, "required": 1}])
def test_a_malformed_schema_in_a_request_is_a_breach(schema):
    parameters = {"type": "object", "properties": {"a": {}}, "required": ["a"]}
    item = {
        "id": "i",
        "input": QUESTION,
        "script": [{"say": "Yes."}],
        "tools": [TOOL | {"parameters": parameters}],
    }
    arena = Arena.model_validate({"name": "a", "instructions": "Help.", "items": [item]})
    declaration = Declaration(title="", requirements=[])
    trial = Trial(Entry(framework="f"), declaration, Task(arena, arena.items[0], Settings()), 0)
    sent = exchange([], Reply("Yes."))
    tools = [{"type": "function", "function": {"name": "look", "parameters": schema}}]
    sent.request = json.dumps(json.loads(sent.request) | {"tools": tools}).encode()
    found = score_trial(trial, Capture([sent]), [Result("answered", "Yes.")], 0)
    assert "parameters" in [breach.invariant for breach in found.breaches]
