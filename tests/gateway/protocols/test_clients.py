"""The providers' own clients accept what the mock sends."""

import json

import anthropic
import httpx2
import openai
import pytest
from support import serving
from support.protocols import REPLIES, STOCK, USER, answer, request, results, tool

from arena_gateway.conversation import Call, Message, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.stored_history import History
from arena_gateway.scripted import replies
from arena_gateway.scripted.model import NEUTRAL_TEXT, ScriptedModel
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.mock import MockSource
from arena_gateway.spec import ProviderFault, RoleScript, Step, TrialSpec

# The anthropic client warns of models that near their end of life.
pytestmark = pytest.mark.filterwarnings("ignore:The model:DeprecationWarning")
on_each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
whole_and_streamed = pytest.mark.parametrize("streamed", [False, True])
NAMED = {"type": "function", "function": {"name": "stock"}}


def library(protocol):
    return anthropic if protocol == "messages" else openai


def client_of(protocol, url, **options):
    url = url.removesuffix("/v1") if protocol == "messages" else url
    return library(protocol).Client(base_url=url, api_key="dummy", **options)


def client_answered_by(protocol, respond, **options):
    """Returns the client, which checks each reply against its own types, and the exchanges it has had."""
    exchanges = []

    def handle(sent):
        exchange = respond(sent.content)
        exchanges.append(exchange)
        kind = "text/event-stream" if exchange.chunk_sizes else "application/json"
        headers = {"content-type": kind, **exchange.response_headers}
        return httpx2.Response(exchange.status, headers=headers, content=exchange.response)

    http_client = httpx2.Client(transport=httpx2.MockTransport(handle))
    options |= {"http_client": http_client, "_strict_response_validation": True}
    return client_of(protocol, "http://localhost/v1", **options), exchanges


def ask(protocol, client, body, streamed):
    resource = client.chat.completions if protocol == "chat" else getattr(client, protocol)
    if not streamed:
        return resource.create(**body)
    options = {"stream_options": {"include_usage": True}} if protocol == "chat" else {}
    final = {"chat": "completion", "responses": "response", "messages": "message"}[protocol]
    with resource.stream(**body, **options) as stream:
        return getattr(stream, f"get_final_{final}")()


def understood(protocol, result):
    """The text, the calls and the token counts, as the client has them."""
    usage = result.usage
    if protocol == "chat":
        message = result.choices[0].message
        made = [
            (call.id, call.function.name, json.loads(call.function.arguments))
            for call in message.tool_calls or ()
        ]
        assert result.choices[0].finish_reason == ("tool_calls" if made else "stop")
        return message.content or "", made, (usage.prompt_tokens, usage.completion_tokens)
    if protocol == "responses":
        items = [item for item in result.output if item.type == "function_call"]
        text, made = (
            result.output_text,
            [(item.call_id, item.name, json.loads(item.arguments)) for item in items],
        )
    else:
        text = "".join(block.text for block in result.content if block.type == "text")
        made = [(block.id, block.name, block.input) for block in result.content if block.type == "tool_use"]
        assert result.stop_reason == ("tool_use" if made else "end_turn")
    return text, made, (usage.input_tokens, usage.output_tokens)


@on_each_protocol
@whole_and_streamed
@pytest.mark.parametrize("kind", REPLIES)
def test_each_kind_of_reply(protocol, streamed, kind):
    client, exchanges = client_answered_by(protocol, lambda body: answer(protocol, body, REPLIES[kind]))
    result = ask(protocol, client, request(protocol, tools=[tool(protocol)]), streamed)
    [exchange] = exchanges
    made = [(call.id, call.name, json.loads(call.arguments)) for call in exchange.reply.calls]
    usage = (exchange.usage.prompt, exchange.usage.completion)
    assert understood(protocol, result) == (REPLIES[kind].text or "", made, usage)
    assert len(made) == len(REPLIES[kind].calls)
    assert result.id == exchange.reply_id


@on_each_protocol
@whole_and_streamed
def test_a_reply_sent_back_as_the_client_has_it_is_accepted(protocol, streamed):
    history = History()
    client, exchanges = client_answered_by(
        protocol, lambda body: answer(protocol, body, REPLIES["batch"], history)
    )
    result = ask(protocol, client, request(protocol), streamed)
    if protocol == "messages":
        turn = [{"role": "assistant", "content": result.content}]
    else:
        turn = result.output if protocol == "responses" else [result.choices[0].message]
    made = exchanges[0].reply.calls
    ask(
        protocol,
        client,
        request(protocol, [USER, *turn, *results(protocol, *(call.id for call in made))]),
        streamed,
    )
    assert PROTOCOLS[protocol].parse(exchanges[1].request).messages[1].calls == made


@whole_and_streamed
@pytest.mark.parametrize("protocol", ["chat", "responses"])
def test_malformed_arguments_arrive_as_they_are(protocol, streamed):
    reply = Reply(calls=[Call("stock", '{"sku": A1')])
    client, _ = client_answered_by(protocol, lambda body: answer(protocol, body, reply))
    result = ask(protocol, client, request(protocol), streamed)
    call = result.choices[0].message.tool_calls[0].function if protocol == "chat" else result.output[0]
    assert call.arguments == '{"sku": A1'


@on_each_protocol
@whole_and_streamed
@pytest.mark.parametrize(
    ("status", "attempts", "types"),
    [
        (400, 1, ("invalid_request_error", "invalid_request_error")),
        (401, 1, ("invalid_request_error", "authentication_error")),
        (429, 2, ("tokens", "rate_limit_error")),
        (500, 2, ("server_error", "api_error")),
        (529, 2, ("server_error", "overloaded_error")),
    ],
)
def test_provider_errors(protocol, streamed, status, attempts, types):
    fault = ProviderFault(status, retry_after=0.001)
    client, exchanges = client_answered_by(
        protocol, lambda body: replies.faulted(PROTOCOLS[protocol], body, fault), max_retries=1
    )
    with pytest.raises(library(protocol).APIStatusError) as caught:
        ask(protocol, client, request(protocol), streamed)
    assert (caught.value.status_code, caught.value.type) == (status, types[protocol == "messages"])
    assert len(exchanges) == attempts
    should_retry = {400: "false", 529: "true"}.get(status) if protocol == "messages" else None
    assert caught.value.response.headers.get("x-should-retry") == should_retry


@whole_and_streamed
def test_a_call_to_a_custom_tool_in_a_namespace(streamed):
    history, reply = History(), Reply(calls=[Call("sql", "select count(*) from stock")])
    tools = [
        {"type": "namespace", "name": "shop", "description": "", "tools": [{"type": "custom", "name": "sql"}]}
    ]
    client, exchanges = client_answered_by(
        "responses", lambda body: answer("responses", body, reply, history)
    )
    [item] = ask("responses", client, request("responses", tools=tools), streamed).output
    assert (item.type, item.namespace, item.input) == ("custom_tool_call", "shop", reply.calls[0].arguments)
    assert item.id.startswith("ctc_")
    assert PROTOCOLS["responses"].read_reply(exchanges[0].response).reply == exchanges[0].reply
    output = {"type": "custom_tool_call_output", "call_id": item.call_id, "output": "17"}
    assert (
        answer("responses", request("responses", [USER, {"id": item.id}, output]), history=history).status
        == 200
    )


def test_a_call_to_a_custom_tool_on_chat():
    reply = Reply(calls=[Call("sql", "select count(*) from stock")])
    body = request("chat", tools=[{"type": "custom", "custom": {"name": "sql"}}])
    client, exchanges = client_answered_by("chat", lambda body: answer("chat", body, reply))
    [call] = ask("chat", client, body, streamed=False).choices[0].message.tool_calls
    assert (call.type, call.custom.input) == ("custom", reply.calls[0].arguments)
    stream = answer("chat", body | {"stream": True}, reply).response
    assert b'"function"' not in stream
    assert PROTOCOLS["chat"].read_reply(stream).reply == exchanges[0].reply


@whole_and_streamed
def test_the_older_functions_get_a_function_call_and_take_its_result(streamed):
    client, exchanges = client_answered_by("chat", lambda body: answer("chat", body, REPLIES["call"]))
    functions = [tool("chat")["function"]]
    [choice] = ask("chat", client, request("chat", functions=functions), streamed).choices
    assert (choice.finish_reason, choice.message.tool_calls) == ("function_call", None)
    assert (choice.message.function_call.name, choice.message.function_call.arguments) == (
        "stock",
        STOCK.arguments,
    )
    result = {"role": "function", "name": "stock", "content": "17 units"}
    ask("chat", client, request("chat", [USER, choice.message, result], functions=functions), streamed)
    history = PROTOCOLS["chat"].parse(exchanges[1].request).messages
    assert history[1:] == [Message("assistant", calls=[STOCK]), Message("tool", "17 units")]


@whole_and_streamed
@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"tools": [tool("chat")], "tool_choice": "required"}, "tool_calls"),
        ({"tools": [tool("chat")], "tool_choice": NAMED}, "stop"),
        ({"tools": [tool("chat")], "tool_choice": NAMED, "model": "gpt-5-mini"}, "tool_calls"),
        ({"functions": [tool("chat")["function"]], "function_call": {"name": "stock"}}, "stop"),
    ],
)
def test_the_finish_reason_of_a_forced_call(streamed, fields, reason):
    client, _ = client_answered_by("chat", lambda body: answer("chat", body, REPLIES["call"]))
    assert ask("chat", client, request("chat", **fields), streamed).choices[0].finish_reason == reason


@on_each_protocol
def test_a_trials_request_ids_differ_from_each_other_but_not_between_runs(protocol):
    def run():
        steps = [Step(fault=ProviderFault(500)), Step(Reply("Done."))]
        source = MockSource(
            ScriptedModel(
                TrialSpec(roles=[RoleScript(None, "", steps, has_tools=False)], max_calls=9, max_attempts=9)
            )
        )
        client, _ = client_answered_by(
            protocol,
            lambda body: source.begin(Connection(PROTOCOLS[protocol], body, {}, "", None, None)),
            max_retries=0,
        )
        for conversation in (results(protocol, "a"), [USER]):
            with pytest.raises(library(protocol).APIStatusError) as caught:
                ask(protocol, client, request(protocol, conversation), streamed=False)
            if protocol == "messages":
                assert caught.value.body["request_id"] == caught.value.request_id
            yield caught.value.request_id
        for _ in range(2):
            yield ask(protocol, client, request(protocol), streamed=False)._request_id

    first = list(run())
    assert len({each for each in first if each.startswith("req_")}) == 4
    assert list(run()) == first


@pytest.fixture(scope="module")
def url():
    with serving() as served:
        yield served


@on_each_protocol
@whole_and_streamed
def test_over_http(url, protocol, streamed):
    with client_of(protocol, url) as client:
        assert understood(protocol, ask(protocol, client, request(protocol), streamed))[0] == NEUTRAL_TEXT
        with pytest.raises(library(protocol).BadRequestError):
            ask(protocol, client, request(protocol, results(protocol, "a")), streamed)


def test_the_beta_route_of_messages(url):
    with client_of("messages", url) as client:
        message = client.beta.messages.create(**request("messages"), betas=["context-management-2025-06-27"])
    assert message.content[0].text == NEUTRAL_TEXT
