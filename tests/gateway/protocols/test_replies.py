"""Writing replies, and reading ours and others'."""

import json

import pytest
from support.protocols import REPLIES, answer, request

from arena_gateway.billing.bills import reported_usage
from arena_gateway.conversation import Call, Reading, Reply, Usage
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.scripted import replies
from arena_gateway.spec import ProviderFault

on_each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def read(protocol, body):
    return PROTOCOLS[protocol].read_reply(body)


def stream_of(*events):
    return b"".join(b"data: " + json.dumps(event).encode() + b"\n\n" for event in events)


def test_a_chat_stream_has_usage_only_when_asked():
    plain = answer("chat", request("chat", stream=True))
    asked = answer("chat", request("chat", stream=True, stream_options={"include_usage": True}))
    assert b"usage" not in plain.response
    assert plain.usage == asked.usage
    assert reported_usage(read("chat", asked.response)).prompt == asked.usage.prompt


@on_each_protocol
def test_a_stream_is_one_event_a_chunk_in_small_pieces(protocol):
    short, long = (
        answer(protocol, request(protocol, stream=True), Reply("x" * size)) for size in (80, 10**6)
    )
    assert b"".join(short.chunks()) == short.response
    assert all(chunk.count(b"\n\n") == 1 and chunk.endswith(b"\n\n") for chunk in short.chunks())
    assert 10 < len(short.chunks()) < len(long.chunks()) < 300


@pytest.mark.parametrize(
    ("protocol", "reply_prefix", "call_prefix"),
    [("chat", "chatcmpl-", "call_"), ("responses", "resp_", "call_"), ("messages", "msg_", "toolu_")],
)
def test_reply_ids_are_unique_and_call_ids_repeatable(protocol, reply_prefix, call_prefix):
    first, second = (answer(protocol, request(protocol), REPLIES["batch"]) for _ in range(2))
    assert first.reply_id.startswith(reply_prefix)
    assert first.reply_id != second.reply_id
    assert first.reply == second.reply
    assert len({call.id for call in first.reply.calls if call.id.startswith(call_prefix)}) == 2


def test_the_earliest_stop_sequence_ends_the_text():
    body = request("messages", stop_sequences=["c", "b", "d", ""])
    message = json.loads(answer("messages", body, Reply("abcd")).response)
    assert (message["content"][0]["text"], message["stop_sequence"]) == ("a", "b")
    assert message["stop_reason"] == "stop_sequence"


@pytest.mark.parametrize("arguments", ['{"sku": A1', "[]", ""])
def test_only_messages_has_no_form_for_malformed_arguments(arguments):
    reply = Reply(calls=[Call("stock", arguments)])
    assert [name for name, protocol in PROTOCOLS.items() if protocol.why_no_form(reply, False)] == [
        "messages"
    ]


@on_each_protocol
def test_a_broken_stream_is_read_as_far_as_it_went(protocol):
    chunks = answer(protocol, request(protocol, stream=True), Reply("x" * 80)).chunks()
    readings = [read(protocol, b"".join(chunks[:end]) + chunks[end][:10]) for end in range(len(chunks))]
    assert not any(reading.complete for reading in readings)
    assert {len(reading.reply.text or "") for reading in readings if reading.reply} == set(range(0, 81, 8))


@on_each_protocol
def test_a_stream_may_have_comments_and_other_line_ends(protocol):
    exchange = answer(protocol, request(protocol, stream=True), REPLIES["batch"])
    body = b": waiting\n\n" + exchange.response.replace(b"data: {", b"data:{\ndata: ").removesuffix(b"\n\n")
    assert read(protocol, body.replace(b"\n", b"\r\n")) == read(protocol, exchange.response)


@on_each_protocol
def test_errors_are_read_from_bodies_and_events(protocol):
    failed = replies.faulted(PROTOCOLS[protocol], b"", ProviderFault(529))
    message = PROTOCOLS[protocol].provider_error(529).message
    assert read(protocol, failed.response) == Reading(complete=True, error=message)
    assert read(protocol, b"data: " + failed.response + b"\n\n") == Reading(error=message)


@on_each_protocol
@pytest.mark.parametrize("body", [b"", b"<html>Bad gateway</html>", b'{"id": "cut', b"[]", b"data: \xff\n\n"])
def test_what_is_not_a_reply_says_nothing(protocol, body):
    assert read(protocol, body) == Reading()


def test_a_failed_response_ends_its_stream():
    failed = {"type": "response.failed", "response": {"id": "r", "output": [], "error": {"message": "No."}}}
    assert read("responses", stream_of(failed)) == Reading(id="r", complete=True, error="No.")


def test_on_messages_the_last_count_wins_and_the_prompt_includes_the_cache():
    opening = {
        "input_tokens": 5,
        "cache_read_input_tokens": 100,
        "cache_creation_input_tokens": 20,
        "output_tokens": 1,
    }
    body = stream_of(
        {"type": "message_start", "message": {"usage": opening}},
        {"type": "message_delta", "usage": {"output_tokens": 4}},
        {
            "type": "message_delta",
            "usage": {"output_tokens": 9, "input_tokens": 7, "cache_read_input_tokens": None},
        },
    )
    assert reported_usage(read("messages", body)) == Usage(
        127, 9, estimated=False, cache_read=100, cache_write=20
    )


def test_chat_calls_are_told_apart_by_index_or_by_id():
    def piece(index, arguments, call_id=None):
        function = {"name": call_id and "stock", "arguments": arguments}
        return {
            "choices": [{"delta": {"tool_calls": [{"index": index, "id": call_id, "function": function}]}}]
        }

    body = stream_of(piece(0, "{", "a"), piece(1, "[", "b"), piece(0, "}"), piece(1, "]"), piece(0, "1", "c"))
    assert read("chat", body).reply.calls == [
        Call("stock", *each) for each in (("{}", "a"), ("[]", "b"), ("1", "c"))
    ]
