"""The protocols against real traffic and against OpenAI's specification."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator
from protocol_support import FIRST_PARTIES, REPLIES, answer, parse, real_traffic, request, tool

from arena_gateway import replies
from arena_gateway.protocols import PROTOCOLS, sse
from arena_gateway.spec import ProviderFault

pytestmark = pytest.mark.outside_data

SCHEMAS = {
    "chat": ("CreateChatCompletionResponse", "CreateChatCompletionStreamResponse"),
    "responses": ("Response", "ResponseStreamEvent"),
}


@pytest.fixture(scope="module")
def traffic(outside_data):
    exchanges = real_traffic(outside_data)
    assert {each["protocol"] for each in exchanges} == set(PROTOCOLS)
    return exchanges


@pytest.fixture(scope="module")
def check(outside_data):
    text = (outside_data / "openai-spec" / "openapi.yaml").read_text("utf-8")
    components = allowing_null(yaml.load(text, yaml.CSafeLoader)["components"])

    def check(name, value):
        Draft202012Validator({"$ref": f"#/components/schemas/{name}", "components": components}).validate(
            value
        )

    return check


def allowing_null(node):
    """Parts of the specification still say `nullable`, which JSON Schema does not know."""
    if isinstance(node, list):
        return [allowing_null(child) for child in node]
    if not isinstance(node, dict):
        return node
    schema = {key: allowing_null(child) for key, child in node.items()}
    return {"anyOf": [schema, {"type": "null"}]} if node.get("nullable") is True else schema


@pytest.mark.parametrize("protocol", SCHEMAS)
@pytest.mark.parametrize("kind", REPLIES)
def test_replies_follow_the_specification(check, protocol, kind):
    whole, event = SCHEMAS[protocol]
    body = request(protocol, tools=[tool(protocol)])
    check(whole, json.loads(answer(protocol, body, REPLIES[kind]).response))
    with_usage = {"stream_options": {"include_usage": True}} if protocol == "chat" else {}
    stream = answer(protocol, body | {"stream": True, **with_usage}, REPLIES[kind]).response
    events = [json.loads(data) for data in sse.payloads(stream) if data != sse.DONE]
    assert len(events) >= 3
    for each in events:
        check(event, each)


@pytest.mark.parametrize("protocol", SCHEMAS)
@pytest.mark.parametrize("status", [400, 429, 500])
def test_errors_follow_the_specification(check, protocol, status):
    check(
        "ErrorResponse", json.loads(replies.faulted(PROTOCOLS[protocol], b"", ProviderFault(status)).response)
    )


def test_every_providers_requests_are_read(traffic):
    for each in traffic:
        prompt = parse(each["protocol"], each["request"])
        assert prompt.model == each["request"]["model"]
        assert prompt.messages or not each["request"]["input"], each["cassette"]


def test_the_mock_accepts_what_openai_and_anthropic_accepted(traffic):
    accepted = [each for each in traffic if each["provider"] in FIRST_PARTIES and each["status"] == 200]
    answers = [
        answer(each["protocol"], each["request"])
        for each in accepted
        if not each["request"].get("previous_response_id")
    ]
    assert len(answers) > 300
    assert [exchange.response for exchange in answers if exchange.status != 200] == []


def test_every_providers_replies_are_read(traffic):
    for each in traffic:
        body = each["response"]
        reading = PROTOCOLS[each["protocol"]].read_reply(body.encode())
        assert reading.complete, each["cassette"]
        if each["status"] != 200:
            assert reading.error == json.loads(body)["error"]["message"]
            continue
        assert reading.reply is not None
        assert f'"{reading.model or ""}"' in body
        assert all(
            call.name and json.loads(call.arguments or "{}") is not None for call in reading.reply.calls
        )
        if each["content_type"].startswith("application/json") and json.loads(body)["usage"] is None:
            assert reading.usage is None  # a response still queued in the background
        else:
            check_usage(reading.usage, body)


def check_usage(usage, body):
    """Takes a second opinion from a search of the text."""

    def counts(name):
        return [int(count) for count in re.findall(rf'"{name}_tokens": ?(\d+)', body)]

    assert usage.completion in counts("(?:completion|output)")
    if counts("total"):
        assert usage.prompt + usage.completion in counts("total")
    else:
        assert usage.prompt - usage.cache_read - usage.cache_write in counts("(?:prompt|input)")
    assert usage.cache_read in (counts("(?:cached|num_cached|cache_read_input)") or [0])
    assert usage.cache_read + usage.cache_write <= usage.prompt
