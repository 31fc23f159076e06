"""Streams from a server that cuts its text by UTF-16 units."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.protocols import answer, request

from arena_gateway.conversation import Call, Reply
from arena_gateway.protocols import PROTOCOLS


def chat_text(*pieces):
    events = (json.dumps({"choices": [{"delta": {"content": piece}}]}) for piece in pieces)
    return PROTOCOLS["chat"].read_reply("".join(f"data: {each}\n\n" for each in events).encode()).reply.text


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("halves", [(rb"\ud83d", rb"\ude42"), (rb"\uD83D", rb"\uDE42")])
def test_a_split_pair_reads_as_one_character_in_text_and_in_arguments(protocol, halves):
    # Deltas have eight characters, so each of these texts is cut between the two marks.
    reply = Reply("Well, s<> it is", [Call("stock", '{"a":"x<>y"}')])
    stream = answer(protocol, request(protocol, stream=True), reply).response
    assert stream.count(b'<"') == 2
    read = PROTOCOLS[protocol].read_reply(stream.replace(b"<", halves[0]).replace(b">", halves[1])).reply
    assert (read.text, read.calls[0].arguments) == ("Well, s🙂 it is", '{"a":"x🙂y"}')


@given(
    st.lists(st.sampled_from(["🙂", "𝄞", "\\", '"', "ud83d", "a"]), min_size=1).map("".join),
    st.integers(1, 5),
)
def test_a_text_reads_the_same_wherever_it_is_cut(text, units):
    data, size = text.encode("utf-16-le"), 2 * units
    pieces = (data[at : at + size].decode("utf-16-le", "surrogatepass") for at in range(0, len(data), size))
    assert chat_text(*pieces) == text


def test_a_half_with_no_other_costs_only_itself():
    assert chat_text("\ude42a", "b\ud83dc", "d\ud83d") == "\ufffdab\ufffdcd\ufffd"
