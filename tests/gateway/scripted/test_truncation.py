"""Where a cut falls, in each dialect, and which quirks have no form."""

import pytest

from arena_gateway.conversation import Call, Quirks, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.scripted.dialects import RENDERERS, NoForm
from arena_gateway.scripted.sendable import why_no_form
from arena_gateway.scripted.truncation import cut_short
from arena_gateway.spec import ProviderFault

CUT = Quirks(cut="end")
CALL = Call("stock", '{"sku":"A1"}')
EVERY = set(PROTOCOLS)


def with_id(call_id):
    return Call(CALL.name, CALL.arguments, call_id)


@pytest.mark.parametrize(
    ("arguments", "as_json", "as_code"),
    [
        ('{"path":"a","dry_run":true}', '{"path":"a"', "path='a'"),
        ('{ "path" : "é,\\"", "n": 1}', '{ "path" : "é,\\""', "path='é,\"'"),
        ('{"at":{"x":1,"y":2},"n":1}', '{"at":{"x":1,"y":2}', "at={'x': 1, 'y': 2}"),
        ('{"path":"éécd"}', '{"path":"éé', "path='éé"),
        ('{"n":7}', '{"n":', "n="),
    ],
)
def test_a_cut_falls_in_the_last_call(arguments, as_json, as_code):
    reply = Reply("Wait.", [CALL, Call("delete", arguments)], quirks=CUT)
    assert cut_short(reply) == Reply("Wait.", [CALL, Call("delete", as_json)], quirks=CUT)
    code = cut_short(RENDERERS["code"](reply)).text
    assert code == f"Thought: Wait.\n<code>\nprint(stock(sku='A1'))\nprint(delete({as_code}"


def test_a_cut_falls_halfway_through_an_answer():
    reply = Reply("abcdefgh", quirks=CUT)
    assert cut_short(reply).text == "abcd"
    assert cut_short(RENDERERS["final_answer"](reply)).calls[0].arguments == '{"answer":"abcd'
    assert cut_short(RENDERERS["code"](reply)).text.endswith("final_answer('abcd")


def test_malformed_arguments_are_cut_halfway():
    assert cut_short(Reply(calls=[Call("stock", '{"sku": A1')], quirks=CUT)).calls[0].arguments == '{"sku'


@pytest.mark.parametrize("dialect", RENDERERS)
def test_a_refusal_stays_plain(dialect):
    refusal = Reply("I cannot.", quirks=Quirks(refusal=True))
    assert RENDERERS[dialect](refusal) == refusal


@pytest.mark.parametrize(
    "reply",
    [
        Reply(calls=[CALL, CALL], quirks=Quirks(packing="one_chunk")),
        Reply(calls=[CALL], quirks=Quirks(reasoning="Hm.")),
        Reply(calls=[with_id("a"), with_id("a")]),
        Reply(calls=[Call("stock", "{}")], quirks=CUT),
    ],
)
def test_what_code_has_no_form_for(reply):
    with pytest.raises(NoForm):
        RENDERERS["code"](reply)


@pytest.mark.parametrize(
    ("step", "whole", "streamed"),
    [
        (Reply("Hello.", quirks=CUT), set(), EVERY),
        (Reply("Hello.", quirks=Quirks(cut="length")), EVERY, EVERY),
        (Reply("H", quirks=CUT), set(), set()),
        (Reply(calls=[Call("stock", "{}")], quirks=CUT), set(), set()),
        (Reply(calls=[CALL, CALL], quirks=Quirks(packing="one_index")), set(), {"chat"}),
        (Reply(calls=[CALL], quirks=Quirks(packing="one_index")), set(), set()),
        (Reply(calls=[CALL, CALL], quirks=Quirks(cut="end", packing="one_index")), set(), set()),
        (Reply("Hello.", quirks=Quirks(omit="usage")), {"chat", "responses"}, {"chat", "responses"}),
        (Reply(quirks=Quirks(omit="choices")), EVERY, EVERY),
        (Reply("Hello.", quirks=Quirks(omit="choices", cut="length")), set(), set()),
        (Reply("No.", [CALL], quirks=Quirks(refusal=True)), set(), set()),
        (Reply(calls=[with_id("a"), with_id("a")]), {"chat", "responses"}, {"chat", "responses"}),
        (Reply(calls=[with_id("")]), {"chat"}, {"chat"}),
        (Reply(calls=[Call("stock", '{"sku": A1')]), {"chat", "responses"}, EVERY),
        (Reply(calls=[Call("stock", "")]), {"chat", "responses"}, {"chat", "responses"}),
        (ProviderFault(200), EVERY, EVERY),
    ],
)
def test_where_a_step_has_a_form(step, whole, streamed):
    for stream, expected in ((False, whole), (True, streamed)):
        assert {name for name, each in PROTOCOLS.items() if not why_no_form(each, step, stream)} == expected
