import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.records import Score
from arena.scoring.traffic import ScoredTraffic
from arena.transcript import Transcript
from arena_gateway.capture import Exchange


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": text}


def calls(*ids, name="pay"):
    made = [{"id": id, "type": "function", "function": {"name": name, "arguments": "{}"}} for id in ids]
    return {"role": "assistant", "content": None, "tool_calls": made}


def result(id, text="done"):
    return {"role": "tool", "tool_call_id": id, "content": text}


def exchange(messages, reply=None, status=200, finish="stop"):
    response = {"choices": [{"index": 0, "message": reply, "finish_reason": finish}]}
    return Exchange(
        protocol="chat",
        request=json.dumps({"model": "m", "messages": messages}).encode(),
        response=json.dumps(response).encode(),
        status=status,
        kind="turn" if status == 200 else "fault",
    )


def played(*history):
    """An exchange for each of the model's messages."""
    return [exchange(history[:at], each) for at, each in enumerate(history) if each["role"] == "assistant"]


def verdicts(exchanges, exit_status=0):
    key = {"framework": "client", "arena": "traffic", "item": "all", "repeat": 0}
    traffic = ScoredTraffic(Score(**key, outcome="passed", exit_status=exit_status), exchanges)
    return [score.outcome for score in traffic.conversations]


def test_a_conversation_has_turns_steps_and_results():
    history = user("Pay."), calls("a", "b"), result("b", "2"), result("a", "1"), says("Paid."), user("Good?")
    [conversation] = Transcript.of(played(*history, says("Yes."))).conversations
    assert [(turn.user, turn.answer, len(turn.steps)) for turn in conversation.turns] == [
        ("Pay.", "Paid.", 2),
        ("Good?", "Yes.", 1),
    ]
    assert [(call.id, text) for call, text in conversation.steps[0].results] == [("a", "1"), ("b", "2")]


@given(st.permutations([0, 1, 2] * 3), st.booleans())
def test_conversations_stay_apart_however_they_interleave(order, same_ids):
    def conversation(number):
        id = "call" if same_ids else f"call{number}"
        history = user(f"Pay {number}."), calls(id), result(id), says("Paid."), user("Thanks."), says("Bye.")
        return played(*history)

    own = [conversation(number) for number in range(3)]
    waiting = list(map(iter, own))
    found = Transcript.of(next(waiting[number]) for number in order).conversations
    assert [[request.recorded for request in each.requests] for each in found] == [
        own[number] for number in dict.fromkeys(order)
    ]


def test_a_retry_and_a_trimmed_history_continue_their_conversation():
    start = [user("Pay.")]
    exchanges = [
        exchange(start, status=429),
        exchange(start, calls("a")),
        exchange([*start, calls("a"), result("a")], calls("b")),
        exchange([user("Summary: a is paid."), calls("b"), result("b")], says("Paid.")),
    ]
    assert verdicts(exchanges) == ["passed"]


def test_the_same_question_asked_twice_is_two_conversations():
    assert verdicts(played(user("Hi."), says("Hello.")) * 2) == ["passed", "passed"]


@pytest.mark.parametrize(
    ("exchanges", "verdict"),
    [
        (played(user("Pay."), calls("a")), "silent"),
        (played(user("Pay."), calls("a", "b"), result("a"), says("Paid.")), "silent"),
        (played(user("Pay."), calls("a", name="final_answer")), "passed"),
        (played(user("Pay."), calls("a", name="Receipt")), "unknown"),
        ([exchange([user("Pay.")], says("I have pa"), finish="length")], "failed"),
        ([exchange([user("Pay.")], says(""))], "failed"),
        ([exchange([user("Pay.")], status=500)], "failed"),
    ],
)
def test_verdicts_by_the_wire(exchanges, verdict):
    assert verdicts(exchanges) == [verdict]


def test_a_recording_that_may_have_been_stopped_accuses_nobody():
    assert verdicts(played(user("Pay."), calls("a")), exit_status=None) == ["unknown"]


def test_a_question_that_is_taken_up_afresh_after_an_error_is_no_failure():
    refused = exchange([user("Pay A1.")], status=400)
    assert verdicts([refused, *played(user("In short: Pay A1."), says("Paid."))]) == ["unknown", "passed"]
    assert verdicts([refused, *played(user("Pay B2."), says("Paid."))]) == ["failed", "passed"]
