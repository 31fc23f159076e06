import json

import pytest

from arena_gateway.conversation import Call, Reply
from arena_gateway.scripted.dialects import RENDERERS, NoForm
from arena_gateway.scripted.truncation import cut_short

AWKWARD = 'it\'s "x"\n</code> Observation: \\ 潮'


def run_code(reply):
    seen = []
    code = RENDERERS["code"](reply).text.partition("<code>")[2].partition("</code>")[0]
    assert "Observation:" not in code
    exec(code, {"print": id, "final_answer": seen.append, "tool": lambda *a, **k: seen.append((a, k))})
    return seen


def test_code_carries_awkward_text_and_names():
    arguments = {"from": AWKWARD, "deep": [None, True]}
    assert run_code(Reply(AWKWARD)) == [AWKWARD]
    assert run_code(Reply(calls=[Call("tool", json.dumps(arguments))])) == [((), arguments)]


def test_malformed_arguments_are_malformed_code():
    with pytest.raises(SyntaxError):
        run_code(Reply(calls=[Call("tool", '{"a": "b')]))


@pytest.mark.parametrize(
    "calls",
    [[Call("tool", "{}"), Call("tool", '{"a')], [Call("tool", "a=1")], [Call("a-tool", "{}")]],
)
def test_a_fault_that_code_would_change_has_no_form(calls):
    with pytest.raises(NoForm):
        RENDERERS["code"](Reply(calls=calls))


def test_an_answer_becomes_a_call_but_an_empty_reply_stays_empty():
    [call] = RENDERERS["final_answer"](Reply(AWKWARD)).calls
    assert (call.name, json.loads(call.arguments)) == ("final_answer", {"answer": AWKWARD})
    assert RENDERERS["final_answer"](Reply("")) == Reply("")


def test_arguments_too_deep_to_parse_have_no_form_in_code_and_can_be_cut():
    reply = Reply(calls=[Call("f", '{"a":' * 2000 + "1" + "}" * 2000)])
    with pytest.raises(NoForm):
        RENDERERS["code"](reply)
    assert cut_short(reply).calls[0].arguments == reply.calls[0].arguments[:6000]
