"""What holds for any reply, and for any body."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.properties import seeded
from support.protocols import REPLIES, SCHEMA, USER, answer, calls, encode, request, results, tool

from arena_gateway.billing.bills import reported_usage
from arena_gateway.conversation import Call, Reading, Reply
from arena_gateway.protocols import PROTOCOLS, sse

on_each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def json_values(texts, numbers):
    return st.recursive(
        st.none() | st.booleans() | numbers | texts,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
        max_leaves=6,
    )


WORDS = "type object array properties items required enum const anyOf $ref $defs default text name id error"
ODD_TEXTS = st.sampled_from([*WORDS.split(), "", "\ud800", "\x00", "item_reference", "tool_result"])
ODD_VALUES = json_values(ODD_TEXTS, st.integers() | st.floats() | st.just(10**400))
ARGUMENTS = st.dictionaries(st.text(), json_values(st.text(), st.integers()), max_size=3).map(
    lambda value: json.dumps(value, separators=(",", ":"), ensure_ascii=False)
)
CALLS = st.builds(Call, st.from_regex(r"[a-z_]{1,9}", fullmatch=True), ARGUMENTS)


@seeded
@given(st.builds(Reply, st.none() | st.text(min_size=1), st.lists(CALLS, max_size=3)))
def test_a_reply_means_the_same_on_every_protocol_whole_or_streamed(reply):
    for name, protocol in PROTOCOLS.items():
        with_usage = {"stream_options": {"include_usage": True}} if name == "chat" else {}
        for fields in ({}, {"stream": True, **with_usage}):
            exchange = answer(name, request(name, **fields), reply)
            reading = protocol.read_reply(exchange.response)
            assert reported_usage(reading) == replace(exchange.usage, estimated=False)
            assert replace(reading, meters=[]) == Reading(
                reply=exchange.reply,
                id=exchange.reply_id,
                model=protocol.DEFAULT_MODEL,
                complete=True,
            )
            assert (
                Reply(exchange.reply.text, [replace(call, id=None) for call in exchange.reply.calls]) == reply
            )


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for child in value.values() if isinstance(value, dict) else value:
            yield from containers(child)


@st.composite
def damaged(draw, original):
    """The value with a few of its parts removed, replaced or added to."""
    value = copy.deepcopy(original)
    for _ in range(draw(st.integers(1, 3))):
        found = list(containers(value))
        holder = found[draw(st.integers(0, len(found) - 1))]
        keys = list(holder) if isinstance(holder, dict) else list(range(len(holder)))
        action = draw(st.sampled_from(["replace", "remove", "add"]))
        if keys and action == "remove":
            del holder[draw(st.sampled_from(keys))]
        elif keys and action == "replace":
            holder[draw(st.sampled_from(keys))] = draw(ODD_VALUES)
        elif isinstance(holder, dict):
            holder[draw(ODD_TEXTS)] = draw(ODD_VALUES)
    return value


def full_request(protocol):
    options = [{"$ref": "#/$defs/a"}, {"type": ["array", "null"], "items": {"enum": [1]}, "default": 1}]
    schema = {"type": "object", "properties": {"a": {"anyOf": options}}, "$defs": {"a": SCHEMA}}
    answer_format = {"type": "json_schema", "name": "n", "schema": schema, "strict": False}
    fields = {
        "chat": {"response_format": {"type": "json_schema", "json_schema": answer_format}, "stop": ["x"]},
        "responses": {
            "text": {"format": answer_format},
            "instructions": "Hi",
            "reasoning": {"effort": "low"},
        },
        "messages": {
            "output_config": {"format": answer_format},
            "system": "Hi",
            "thinking": {"type": "adaptive"},
        },
    }[protocol]
    conversation = [USER, *calls(protocol, "a", text="Well."), *results(protocol, "a")]
    tools = [tool(protocol, schema=schema, strict=False)]
    return request(protocol, conversation, tools=tools, stream=True, **fields)


@on_each_protocol
@settings(seeded, max_examples=400)
@given(data=st.data())
def test_any_body_gets_a_readable_reply_or_a_refusal(protocol, data):
    exchange = answer(protocol, data.draw(damaged(full_request(protocol))))
    reading = PROTOCOLS[protocol].read_reply(exchange.response)
    assert exchange.status in (200, 400, 404)
    assert reading.complete
    assert reading.reply == REPLIES["text"] if exchange.status == 200 else reading.error


@on_each_protocol
@settings(seeded, max_examples=200)
@given(data=st.data())
def test_any_reply_can_be_read(protocol, data):
    whole, streamed = (
        answer(protocol, request(protocol, stream=on), REPLIES["batch"]) for on in (False, True)
    )
    events = [json.loads(each) for each in sse.payloads(streamed.response) if each != sse.DONE]
    stream = b"".join(b"data: " + encode(event) + b"\n\n" for event in data.draw(damaged(events)))
    for body in (stream, encode(data.draw(damaged(json.loads(whole.response))))):
        reading = PROTOCOLS[protocol].read_reply(body)
        assert (usage := reported_usage(reading)) is None or min(usage.prompt, usage.completion) >= 0
        assert reading.reply is None or all(isinstance(call.arguments, str) for call in reading.reply.calls)
