"""The protocols against real traffic and against OpenAI's specification."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator
from support.protocols import REPLIES, answer, cassette_traffic, parse, real_traffic, request, tool

from arena_gateway.billing.bills import reported_usage
from arena_gateway.conversation import Call, Reply
from arena_gateway.protocols import PROTOCOLS, sse
from arena_gateway.scripted import replies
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


def test_calls_to_custom_tools_and_older_functions_follow_the_specification(check):
    custom = {"type": "custom", "name": "stock"}
    grouped = {"type": "namespace", "name": "shop", "description": "", "tools": [custom]}
    for protocol, fields, streams in [
        ("responses", {"tools": [grouped]}, True),
        ("chat", {"functions": [tool("chat")["function"]]}, True),
        # The specification has no chunk for this one.
        ("chat", {"tools": [{"type": "custom", "custom": {"name": "stock"}}]}, False),
    ]:
        whole, event = SCHEMAS[protocol]
        check(whole, json.loads(answer(protocol, request(protocol, **fields), REPLIES["call"]).response))
        stream = answer(protocol, request(protocol, stream=True, **fields), REPLIES["call"]).response
        for data in sse.payloads(stream) if streams else ():
            if data != sse.DONE:
                check(event, json.loads(data))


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


def other_routes(outside_data):
    """Requests to count tokens or to compact, which hold a conversation as a request for a reply does."""
    for line in (outside_data / "real-traffic" / "other-routes.jsonl").read_bytes().splitlines():
        each = json.loads(line)
        if found := re.match(r"/v1/(messages|responses)/(count_tokens|input_tokens|compact)", each["path"]):
            limit = {"max_tokens": 4096} if found[1] == "messages" else {}
            yield each | {"protocol": found[1], "request": json.loads(each["request"]) | limit}


@pytest.mark.parametrize(
    ("source", "least"), [(real_traffic, 440), (other_routes, 9), (cassette_traffic, 17)]
)
def test_the_mock_accepts_what_any_provider_accepted(outside_data, source, least):
    answers = [
        answer(each["protocol"], each["request"])
        for each in source(outside_data)
        if each["status"] == 200 and not each["request"].get("previous_response_id")
    ]
    assert len(answers) >= least
    assert [exchange.response for exchange in answers if exchange.status != 200] == []


def whole_replies_of_openai(traffic, protocol):
    for each in traffic:
        body = each["request"]
        is_wanted = (each["provider"], each["protocol"], each["status"]) == ("api.openai.com", protocol, 200)
        if is_wanted and not (body.get("stream") or body.get("previous_response_id")):
            yield body, json.loads(each["response"])


def test_a_call_has_the_namespace_that_openai_gave_it(traffic):
    namespaces = []
    for body, real in whole_replies_of_openai(traffic, "responses"):
        if '"additional_tools"' in json.dumps(body):  # OpenAI calls those both with and without one
            continue
        for item in (item for item in real["output"] if item["type"] == "function_call"):
            reply = Reply(calls=[Call(item["name"], item["arguments"])])
            [ours] = json.loads(answer("responses", body, reply).response)["output"]
            assert ours.get("namespace") == item.get("namespace"), item
            namespaces.append(item.get("namespace"))
    assert None in namespaces
    assert any(namespaces)


def test_a_reply_with_calls_has_the_finish_reason_that_openai_gave_it(traffic):
    named = []
    for body, real in whole_replies_of_openai(traffic, "chat"):
        if real["choices"][0]["message"].get("tool_calls"):
            ours = json.loads(answer("chat", body, REPLIES["call"]).response)
            assert ours["choices"][0]["finish_reason"] == real["choices"][0]["finish_reason"]
            named.append(parse("chat", body).names_a_tool)
    assert set(named) == {True, False}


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
            assert reported_usage(reading) is None  # a response still queued in the background
        else:
            check_usage(reported_usage(reading), body)


def check_usage(usage, body):
    """Takes a second opinion from a search of the text."""

    def counts(name):
        return [int(count) for count in re.findall(rf'"{name}_tokens": ?(\d+)', body)]

    if passes := re.findall(r'"iterations": ?(\[.*?\])', body):
        assert usage.completion == sum(each["output_tokens"] for each in json.loads(passes[-1]))
        return
    assert usage.completion in counts("(?:completion|output)")
    if counts("total"):
        assert usage.prompt + usage.completion in counts("total")
    else:
        assert usage.prompt - usage.cache_read - usage.cache_write in counts("(?:prompt|input)")
    assert usage.cache_read in (counts("(?:cached|num_cached|cache_read_input)") or [0])
    assert usage.cache_read + usage.cache_write <= usage.prompt
