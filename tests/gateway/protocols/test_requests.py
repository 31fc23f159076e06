"""What a request means, on each protocol."""

import pytest
from support.protocols import SCHEMA, STOCK, USER, answer, calls, encode, parse, request, results, tool

from arena_gateway.conversation import Call, Message, Tool
from arena_gateway.protocols import PROTOCOLS

on_each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def instructed(protocol, text, conversation=(USER,), **fields):
    if protocol == "chat":
        return request(protocol, [{"role": "system", "content": text}, *conversation], **fields)
    return request(
        protocol, conversation, **{"system" if protocol == "messages" else "instructions": text}, **fields
    )


@on_each_protocol
def test_a_conversation_means_the_same_on_each(protocol):
    conversation = [USER, *calls(protocol, "a", "b", text="Let me look."), *results(protocol, "a", "b"), USER]
    body = instructed(protocol, "Be brief.", conversation, tools=[tool(protocol)], temperature=0)
    prompt = parse(protocol, body)
    assert prompt.messages == [
        Message("system", "Be brief."),
        Message("user", USER["content"]),
        Message("assistant", "Let me look.", [Call("stock", STOCK.arguments, each) for each in "ab"]),
        Message("tool", "17 units", call_id="a"),
        Message("tool", "17 units", call_id="b"),
        Message("user", USER["content"]),
    ]
    assert prompt.tools == [Tool("stock", "Units in stock.", SCHEMA)]
    assert (prompt.temperature, prompt.sampling, prompt.stream) == (0, {}, False)
    assert prompt.tools_bytes == len(encode(body["tools"]))
    assert answer(protocol, body).status == 200


@on_each_protocol
def test_instructions_count_among_the_bytes_of_messages(protocol):
    short, long = (parse(protocol, instructed(protocol, "x" * size)) for size in (1, 101))
    assert long.messages_bytes - short.messages_bytes == 100


def test_text_beside_results_is_the_users():
    [turn] = results("messages", "a")
    turn["content"][0]["content"] = [{"type": "text", "text": "17"}, {"type": "image", "source": {}}]
    turn["content"].append({"type": "text", "text": "Hurry."})
    prompt = parse("messages", request("messages", [turn]))
    assert prompt.messages == [Message("tool", "17", call_id="a", has_media=True), Message("user", "Hurry.")]


def test_input_may_be_a_text():
    assert parse("responses", {"model": "m", "input": "Hi"}).messages == [Message("user", "Hi")]


@pytest.mark.parametrize(
    ("protocol", "written", "meant"),
    [
        ("chat", "none", "none"),
        ("chat", "any", "required"),
        ("chat", {"type": "function", "function": {"name": "stock"}}, "stock"),
        ("responses", "required", "required"),
        ("responses", {"type": "function", "name": "stock"}, "stock"),
        ("responses", {"type": "allowed_tools", "mode": "auto", "tools": []}, "auto"),
        ("messages", {"type": "none"}, "none"),
        ("messages", {"type": "any"}, "required"),
        ("messages", {"type": "tool", "name": "stock"}, "stock"),
    ],
)
def test_tool_choice(protocol, written, meant):
    assert parse(protocol, request(protocol, tool_choice=written)).tool_choice == meant


@pytest.mark.parametrize(
    ("protocol", "fields"),
    [
        (
            "chat",
            {"response_format": {"type": "json_schema", "json_schema": {"name": "n", "schema": SCHEMA}}},
        ),
        ("responses", {"text": {"format": {"type": "json_schema", "name": "n", "schema": SCHEMA}}}),
        ("messages", {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}}),
        ("messages", {"output_format": {"type": "json_schema", "schema": SCHEMA}}),
    ],
)
def test_response_format(protocol, fields):
    assert parse(protocol, request(protocol, **fields)).response_format["schema"] == SCHEMA


def test_sampling_on_messages_leaves_out_the_required_limit():
    settings = {"top_p": 0.5, "top_k": 3, "stop_sequences": ["End"], "thinking": {"type": "adaptive"}}
    prompt = parse("messages", request("messages", output_config={"effort": "low"}, **settings))
    assert (prompt.sampling, prompt.stop) == (settings | {"effort": "low"}, ["End"])


def test_only_the_tools_that_the_client_runs_are_listed():
    tools = [{"type": "web_search"}, {"type": "namespace", "name": "shop", "tools": [tool("responses")]}]
    assert [each.name for each in parse("responses", request("responses", tools=tools)).tools] == ["stock"]


def test_parse_reads_what_only_other_providers_accept():
    call = {"function": {"name": "shop.stock", "arguments": {"sku": "A1"}}}
    body = request("chat", [{"role": "assistant", "tool_calls": [call]}], max_tokens=-1, stop=list("abcdef"))
    assert parse("chat", body).messages[0].calls == [Call("shop.stock", STOCK.arguments)]
    assert answer("chat", body).status == 400


def test_a_request_in_the_style_of_the_claude_cli_is_accepted():
    marked = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    thought = {"type": "thinking", "thinking": "", "signature": "c2ln"}
    [turn] = calls("messages", "a")
    turn["content"].insert(0, thought)
    body = request(
        "messages",
        [USER, {"role": "system", "content": "Today is Monday."}, turn, *results("messages", "a")],
        system=[{"type": "text", "text": "You are an agent."}, marked],
        tools=[tool("messages", "mcp__t__stock")],
        thinking={"type": "enabled", "budget_tokens": 1024},
        max_tokens=32000,
        context_management={"edits": [{"type": "clear_thinking_20251015", "keep": "all"}]},
        metadata={"user_id": "{}"},
        stream=True,
    )
    assert answer("messages", body).status == 200
    assert parse("messages", body).text_of("system") == "You are an agent.\nBe brief.\nToday is Monday."
