"""Token estimates: their parts, and their error against what providers billed."""

import statistics

import pytest
from support.protocols import (
    FIRST_PARTIES,
    SCHEMA,
    USER,
    cassette_traffic,
    parse,
    real_traffic,
    request,
    tool,
)

from arena_gateway.billing import tokens
from arena_gateway.billing.bills import reported_usage
from arena_gateway.conversation import Message, Prompt, Tool
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.tokens.tool_text import declare_tools

on_each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def estimate(protocol, *conversation, **fields):
    return tokens.prompt_tokens(parse(protocol, request(protocol, conversation or [USER], **fields)))


@on_each_protocol
def test_the_parts_add_up_to_the_total(protocol):
    text = "Answer from the tools, in as few words as will do. " * 9
    bare = Prompt(protocol=protocol, model="m", messages=[Message("user")])
    full = Prompt(
        protocol=protocol,
        model="m",
        messages=[Message("user", text)],
        tools=[Tool("stock", "Units in stock.", SCHEMA)],
        response_format={"name": "n", "schema": SCHEMA},
    )
    parts = [tokens.text_tokens(full, text), tokens.tools_tokens(full), tokens.format_tokens(full)]
    assert min(parts) > 0
    assert tokens.prompt_tokens(full) == tokens.prompt_tokens(bare) + sum(parts)


@on_each_protocol
def test_a_constraint_on_a_schema_is_billed_only_by_anthropic(protocol):
    decorated = SCHEMA | {"additionalProperties": False}
    plain, more = (estimate(protocol, tools=[tool(protocol, schema=each)]) for each in (SCHEMA, decorated))
    assert (more > plain) == (protocol == "messages")


@on_each_protocol
@pytest.mark.parametrize(
    "titled", [{"title": "Stock"}, {"properties": {"sku": {"type": "string", "title": "Sku"}}}]
)
def test_a_title_is_billed(protocol, titled):
    plain, more = (
        estimate(protocol, tools=[tool(protocol, schema=each)]) for each in (SCHEMA, SCHEMA | titled)
    )
    assert more > plain


def test_the_older_functions_field_is_billed_as_tools_are():
    offered = tool("chat")
    assert (
        estimate("chat", functions=[offered["function"]])
        == estimate("chat", tools=[offered])
        > estimate("chat")
    )


def test_a_deferred_tool_is_billed_once_when_it_is_loaded():
    later = tool("responses", defer_loading=True)
    loaded = {"type": "tool_search_output", "tools": [later]}
    assert estimate("responses", USER, loaded, loaded, tools=[later]) == estimate(
        "responses", tools=[tool("responses")]
    )


@pytest.mark.parametrize("protocol", ["responses", "messages"])
def test_a_deferred_tool_is_not_billed(protocol):
    shown = [tool(protocol)]
    assert estimate(protocol, tools=[*shown, tool(protocol, "later", defer_loading=True)]) == estimate(
        protocol, tools=shown
    )


def test_declarations_grow_no_faster_than_their_schemas():
    schema = {"$ref": "#/$defs/self"}
    for _ in range(6):
        schema = {"type": ["object", "object", "a", "b", "c", "d"], "properties": {"once": schema}}
    declared = declare_tools([Tool("t", parameters=schema | {"$defs": {"self": schema}})])
    assert 6 <= declared.count("once") <= 12


def kinds(value):
    if isinstance(value, dict):
        yield value.get("type")
        yield from kinds([value.get("content"), value.get("output")])
    elif isinstance(value, list):
        for child in value:
            yield from kinds(child)


def is_plain(body):
    """Whether the request holds all that was billed: text, and tools that the client runs and shows."""
    texts = {None, "message", "text", "input_text", "output_text"}
    calls = {"function_call", "function_call_output", "tool_use", "tool_result"}
    return (
        set(kinds(body.get("messages") or body["input"])) <= texts | calls
        and set(kinds(body.get("tools"))) <= {None, "function", "custom"}
        and not any(each.get("defer_loading") for each in body.get("tools") or ())
        and not body.keys() & {"previous_response_id", "conversation", "mcp_servers", "web_search_options"}
    )


def errors(outside_data, protocol, chosen, source=real_traffic):
    """The number of requests, and the median and 90th percentile of their relative errors."""
    found = []
    for each in source(outside_data):
        if each["protocol"] == protocol and each["provider"] in FIRST_PARTIES and is_plain(each["request"]):
            prompt = parse(protocol, each["request"])
            usage = reported_usage(PROTOCOLS[protocol].read_reply(each["response"].encode()))
            if usage and usage.prompt and chosen(prompt):
                found.append(abs(tokens.prompt_tokens(prompt) / usage.prompt - 1))
    figures = len(found), statistics.median(found), statistics.quantiles(found, n=10, method="inclusive")[-1]
    print("{}: {} requests, median {:.1%}, 90th percentile {:.1%}".format(protocol, *figures))
    return figures


@pytest.mark.outside_data
def test_chat_estimates_of_requests_with_tools(outside_data):
    def comparable(prompt):
        return (
            prompt.tools
            and not prompt.wire.request.response_format
            and prompt.model.startswith(("gpt-4o", "gpt-4.1"))
        )

    count, median, high = errors(outside_data, "chat", comparable)
    assert count >= 30
    assert median <= 0.03
    assert high <= 0.05


@pytest.mark.outside_data
@pytest.mark.parametrize(
    ("protocol", "model", "most_median", "most_high"),
    [
        ("chat", "", 0.03, 0.15),
        ("responses", "", 0.03, 0.5),
        ("messages", "claude-sonnet-4-5", 0.03, 0.1),
        ("messages", "", 0.03, 0.25),
    ],
)
def test_estimates_of_all_plain_requests(outside_data, protocol, model, most_median, most_high):
    count, median, high = errors(outside_data, protocol, lambda prompt: prompt.model.startswith(model))
    assert count >= 30
    assert median <= most_median
    assert high <= most_high


@pytest.mark.outside_data
@pytest.mark.parametrize(("protocol", "least", "most_high"), [("chat", 8, 0.06), ("responses", 3, 0.02)])
def test_estimates_of_another_projects_requests(outside_data, protocol, least, most_high):
    """No constant was fitted to these. The tools of those on Responses have titles."""
    count, median, high = errors(outside_data, protocol, bool, cassette_traffic)
    assert count >= least
    assert median <= 0.02
    assert high <= most_high
