"""The requests that each provider rejects, and their near neighbours that it accepts."""

import json

import pytest
from support.protocols import SCHEMA, USER, answer, calls, error, request, results, tool

from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.decoding import DEEPEST_NESTING

CLOSED = SCHEMA | {"additionalProperties": False}
SAID = {"role": "assistant", "content": "One moment."}
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": []}
THINKING = {"type": "enabled", "budget_tokens": 1024}


def talk(protocol, *turns, **fields):
    """A text stands for calls with these ids, and one in capitals for their results."""
    conversation = [USER]
    for turn in turns:
        if isinstance(turn, dict):
            conversation.append(turn)
        else:
            conversation += (results if turn.isupper() else calls)(protocol, *turn.lower())
    return request(protocol, conversation, **fields)


def offer(protocol, *arguments, **fields):
    return request(protocol, tools=[tool(protocol, "first"), tool(protocol, *arguments, **fields)])


def strict(protocol, schema):
    return offer(protocol, "stock", schema, strict=True)


def holding(schema):
    return CLOSED | {"properties": {"sku": {"type": "array", "items": {"anyOf": [schema]}}}}


def use(**fields):
    block = {"type": "tool_use", "id": "a", "name": "stock", "input": {}, **fields}
    return {"role": "assistant", "content": [block]}


def chat_call(function):
    return {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": function}]}


def result(**fields):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", **fields}]}


def answered(protocol, call_id="a", **fields):
    return request(protocol, [USER, *calls(protocol, call_id, **fields), *results(protocol, call_id)])


NO_ITEMS = {"type": "object", "properties": {"skus": {"anyOf": [{"type": ["array", "null"]}]}}}
UNTYPED = {"function": tool("chat")["function"]}
ASYNC_CALL = calls("responses", "a")[0] | {"async": True}
SEARCH = {"type": "tool_search_call", "call_id": "a", "execution": "client", "arguments": {}}
RUNNING = result(status="running", content="Started.")
BLANK = {"type": "text", "text": "\n\n"}
TOO_LONG = "string_above_max_length"
OPEN_FORMAT = {"name": "n", "schema": SCHEMA, "strict": True}
BAD_SCHEMA, MISSING = "invalid_function_parameters", "missing_required_parameter"
CHAT = {
    **{
        f"author {name!r}": (talk("chat", SAID | {"name": name}), "messages[1].name", "invalid_value")
        for name in ("Onboarding Agent", "a/b", "<a>", "a|b", "a\\b", "a\n", "")
    },
    "parallel calls without tools": (request("chat", parallel_tool_calls=False), "parallel_tool_calls", None),
    "array without items": (offer("chat", "stock", NO_ITEMS), "tools[1].function.parameters", BAD_SCHEMA),
    "long tool name": (offer("chat", "x" * 129), "tools[1].function.name", TOO_LONG),
    "long tool name in history": (
        answered("chat", name="x" * 65),
        "messages[1].tool_calls[0].function.name",
        TOO_LONG,
    ),
    "function name": (request("chat", functions=[{"name": "a b"}]), "functions[0].name", "invalid_value"),
    "function result without name": (
        talk("chat", {"role": "function", "content": "17"}),
        "messages[1].name",
        MISSING,
    ),
    "tool without type": (request("chat", tools=[UNTYPED]), "tools[0].type", MISSING),
    "choice of any": (offer("chat") | {"tool_choice": "any"}, "tool_choice", "invalid_value"),
    "result without call": (talk("chat", "A"), "messages.[1].role", None),
    "result for another call": (talk("chat", "a", "B"), "messages.[2].role", None),
    "call without result": (talk("chat", "ab", "A"), "messages", None),
    "text between call and result": (talk("chat", "a", SAID, "A"), "messages.[2].role", None),
    "tool name": (offer("chat", "shop.stock"), "tools[1].function.name", "invalid_value"),
    "tool name in history": (
        talk("chat", *calls("chat", "a", name="a b"), "A"),
        "messages[1].tool_calls[0].function.name",
        "invalid_value",
    ),
    "arguments as an object": (
        talk("chat", chat_call({"name": "stock", "arguments": {}}), "A"),
        "messages[1].tool_calls[0].function.arguments",
        "invalid_type",
    ),
    "open object": (strict("chat", SCHEMA), "tools[1].function.parameters", BAD_SCHEMA),
    "nested open object": (strict("chat", holding(SCHEMA)), "tools[1].function.parameters", BAD_SCHEMA),
    "optional property": (
        strict("chat", CLOSED | {"required": []}),
        "tools[1].function.parameters",
        BAD_SCHEMA,
    ),
    "open format": (
        request("chat", response_format={"type": "json_schema", "json_schema": OPEN_FORMAT}),
        "response_format",
        None,
    ),
    "tool of the other protocol": (request("chat", tools=[tool("responses")]), "tools[0].function", MISSING),
    "too many tools": (request("chat", tools=[tool("chat")] * 129), "tools", "array_above_max_length"),
    "choice without tools": (request("chat", tool_choice="auto"), "tool_choice", None),
    "options without stream": (
        request("chat", stream_options={"include_usage": True}),
        "stream_options",
        None,
    ),
    "no messages": (request("chat", []), "messages", "empty_array"),
    "no calls": (talk("chat", SAID | {"tool_calls": []}), "messages[1].tool_calls", "empty_array"),
    "null content": (talk("chat", {"role": "assistant"}), "messages.[1].content", None),
    "result without id": (
        talk("chat", "a", {"role": "tool", "content": ""}),
        "messages.[2].tool_call_id",
        None,
    ),
    "role": (talk("chat", {"role": "model", "content": ""}), "messages[1].role", "invalid_value"),
    "temperature": (request("chat", temperature=2.5), "temperature", "invalid_value"),
    "five stops": (request("chat", stop=list("abcde")), "stop", "invalid_value"),
    "no model": ({"messages": [USER]}, "model", MISSING),
}
RESPONSES = {
    "input text from the assistant": (
        talk("responses", SAID | {"content": [{"type": "input_text", "text": "Hi"}]}),
        "input[1].content[0].type",
        "invalid_value",
    ),
    "repeated item": (talk("responses", SAID | {"id": "msg_1"}, USER, SAID | {"id": "msg_1"}), "input", None),
    "array without items": (offer("responses", "stock", NO_ITEMS), "tools[1].parameters", BAD_SCHEMA),
    "long call id": (answered("responses", "x" * 65), "input[1].call_id", TOO_LONG),
    "long tool name": (offer("responses", "x" * 129), "tools[1].name", TOO_LONG),
    "call beside an async one": (talk("responses", ASYNC_CALL, "b"), "input", None),
    "result without call": (talk("responses", "A"), "input", None),
    "call without result": (talk("responses", "ab", "A"), "input", None),
    "reasoning alone": (talk("responses", THOUGHT), "input", None),
    "reasoning before another's text": (talk("responses", THOUGHT, SAID, USER), "input", None),
    "tool name": (offer("responses", "shop.stock"), "tools[1].name", "invalid_value"),
    "tool name in history": (
        talk("responses", *calls("responses", "a", name="a b"), "A"),
        "input[1].name",
        "invalid_value",
    ),
    "open object": (strict("responses", SCHEMA), "tools[1].parameters", BAD_SCHEMA),
    "optional property": (strict("responses", CLOSED | {"required": []}), "tools[1].parameters", BAD_SCHEMA),
    "open format": (
        request("responses", text={"format": {"type": "json_schema", **OPEN_FORMAT}}),
        "text.format.schema",
        "invalid_json_schema",
    ),
    "tool of the other protocol": (request("responses", tools=[tool("chat")]), "tools[0].name", MISSING),
    "part of the other protocol": (
        talk("responses", {"role": "user", "content": [{"type": "text", "text": "Hi"}]}),
        "input[1].content[0].type",
        "invalid_value",
    ),
    "result of the other protocol": (
        talk("responses", *results("chat", "a")),
        "input[1].role",
        "invalid_value",
    ),
    "result as an object": (
        talk("responses", "a", {"type": "function_call_output", "call_id": "a", "output": {}}),
        "input[2].output",
        "invalid_type",
    ),
    "no content": (talk("responses", {"role": "assistant"}), "input[1].content", MISSING),
    "temperature": (request("responses", temperature=-1), "temperature", "invalid_value"),
    "output limit": (request("responses", max_output_tokens=15), "max_output_tokens", "invalid_value"),
    "no input": ({"model": "m"}, "input", MISSING),
    "no model": ({"input": "Hi"}, "model", MISSING),
}
MARKED = {"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}
MESSAGES = {
    "blank text": (
        request("messages", [USER | {"content": " "}]),
        "messages: text content blocks must contain",
    ),
    "blank turn": (
        talk("messages", SAID | {"content": [BLANK]}, USER),
        "messages: text content blocks must contain",
    ),
    "empty error": (
        talk("messages", "a", result(is_error=True, content="")),
        "messages.2.content.0.tool_result: ",
    ),
    "result after the last": (
        talk("messages", "a", RUNNING, SAID, "A", SAID, "A"),
        "messages.6.content.0: unexpected",
    ),
    "system message with nothing": (talk("messages", {"role": "system"}), "messages.1.content: "),
    "result without call": (talk("messages", SAID, "A"), "messages.2.content.0: unexpected"),
    "two results for a call": (talk("messages", "a", "AA"), "messages.2.content.1: unexpected"),
    "call without result": (talk("messages", "ab", "A"), "messages.1: `tool_use` ids were found"),
    "call at the end": (talk("messages", "a"), "messages.1: `tool_use` ids were found"),
    "result a turn late": (talk("messages", "a", USER, SAID, "A"), "messages.1: `tool_use` ids were found"),
    "text before results": (talk("messages", "a", USER, "A"), "messages.1: `tool_use` ids were found"),
    "duplicate id": (talk("messages", "aa", "A"), "messages.1.content.1: `tool_use` ids must be unique"),
    "empty id": (talk("messages", use(id="")), "messages.1.content.0.tool_use.id: "),
    "input as a text": (talk("messages", use(input="{}"), "A"), "messages.1.content.0.tool_use.input: "),
    "tool name": (offer("messages", "shop.stock"), "tools.1.custom.name: "),
    "long tool name": (offer("messages", "x" * 129), "tools.1.custom.name: "),
    "two tools of a name": (offer("messages", "first"), "tools: "),
    "no schema": (offer("messages", "stock", None), "tools.1.custom.input_schema: "),
    "open object": (strict("messages", SCHEMA), "tools.1.custom: For 'object'"),
    "bounds": (strict("messages", holding({"type": "integer", "minimum": 1})), "tools.1.custom: In a strict"),
    "no messages": (request("messages", []), "messages: "),
    "empty message": (talk("messages", {"role": "assistant", "content": []}, USER), "messages.1: "),
    "empty text": (
        talk("messages", SAID | {"content": [MARKED | {"text": ""}]}),
        "messages.1.content.0.text: ",
    ),
    "role": (talk("messages", *results("chat", "a")), "messages.1.role: "),
    "no limit": ({"model": "m", "messages": [USER]}, "max_tokens: "),
    "temperature": (request("messages", temperature=1.5), "temperature: "),
    "thinking and temperature": (request("messages", thinking=THINKING, temperature=0), "`temperature` may"),
    "thinking and force": (
        request("messages", thinking=THINKING, tool_choice={"type": "any"}),
        "Thinking may",
    ),
    "five cache marks": (request("messages", system=[MARKED] * 5), "A maximum of 4"),
}
ACCEPTED = {
    "chat: an author with a dot and an accent": ("chat", talk("chat", SAID | {"name": "José.2"})),
    "chat: any name on a result": ("chat", talk("chat", "a", results("chat", "a")[0] | {"name": "a b"})),
    "chat: a provider's own tool": ("chat", request("chat", tools=[{"type": "openrouter:web_search"}])),
    "chat: Mistral's form": (
        "chat",
        request("chat", model="mistral-large-latest", tools=[UNTYPED], tool_choice="any"),
    ),
    "chat: longest tool name": ("chat", offer("chat", "x" * 128)),
    "chat: longest tool name in history": ("chat", answered("chat", name="x" * 64)),
    "responses: longest call id": ("responses", answered("responses", "x" * 64)),
    "responses: parallel calls without tools": ("responses", request("responses", parallel_tool_calls=True)),
    "responses: an async call under way": ("responses", talk("responses", ASYNC_CALL, USER)),
    "responses: the output of a tool search": ("responses", talk("responses", SEARCH, "A")),
    "responses: sealed reasoning, not stored": (
        "responses",
        talk("responses", THOUGHT | {"encrypted_content": "x"}, "a", "A", store=False),
    ),
    "responses: another provider's reasoning": (
        "responses",
        talk("responses", THOUGHT | {"id": "1e97"}, SAID, USER, store=False),
    ),
    "messages: array without items": ("messages", offer("messages", "stock", NO_ITEMS)),
    "messages: late results": ("messages", talk("messages", "a", RUNNING, SAID, RUNNING, SAID, "A")),
    "messages: an empty result": ("messages", talk("messages", "a", result(content=""))),
    "messages: blank text beside a call": (
        "messages",
        talk("messages", SAID | {"content": [BLANK, *use()["content"]]}, "A"),
    ),
    "messages: a system message of settings": (
        "messages",
        talk("messages", {"role": "system", "output_config": {"effort": "low"}}),
    ),
    **{f"{name}: results in any order": (name, talk(name, "ab", "BA")) for name in PROTOCOLS},
    **{f"{name}: an id used again later": (name, talk(name, "a", "A", "a", "A")) for name in PROTOCOLS},
    **{f"{name}: closed schema": (name, strict(name, holding(CLOSED))) for name in PROTOCOLS},
    **{f"{name}: open schema, not strict": (name, offer(name)) for name in PROTOCOLS},
    **{f"{name}: unknown field": (name, request(name, of_next_year=1)) for name in PROTOCOLS},
    "responses: text between call and result": ("responses", talk("responses", "a", SAID, "A")),
    "responses: reasoning with its call": ("responses", talk("responses", THOUGHT, "a", "A")),
    "responses: choice without tools": ("responses", request("responses", tool_choice="auto")),
    "responses: a call in a conversation": ("responses", talk("responses", "A", conversation="conv_1")),
    "messages: results in two messages": ("messages", talk("messages", "ab", "A", "B", USER)),
    "messages: optional property": ("messages", strict("messages", CLOSED | {"required": []})),
    "messages: empty last turn": ("messages", talk("messages", {"role": "assistant", "content": ""})),
    "messages: four cache marks": ("messages", request("messages", system=[MARKED] * 4)),
    "messages: longest tool name": ("messages", offer("messages", "x" * 128)),
}


@pytest.mark.parametrize(
    ("protocol", "case"), [*(("chat", case) for case in CHAT), *(("responses", case) for case in RESPONSES)]
)
def test_openai_rejects(protocol, case):
    body, param, code = (CHAT if protocol == "chat" else RESPONSES)[case]
    found = error(protocol, body)
    assert (found["type"], found["param"], found["code"]) == ("invalid_request_error", param, code)


@pytest.mark.parametrize("case", MESSAGES)
def test_anthropic_rejects(case):
    body, start = MESSAGES[case]
    found = error("messages", body)
    assert found["type"] == "invalid_request_error"
    assert found["message"].startswith(start)


@pytest.mark.parametrize("case", ACCEPTED)
def test_accepts(case):
    exchange = answer(*ACCEPTED[case])
    assert exchange.status == 200, exchange.response


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_error_names_the_call_that_has_no_result(protocol):
    body = request(protocol, [USER, *calls(protocol, "id_met", "id_lost"), *results(protocol, "id_met")])
    message = error(protocol, body)["message"]
    assert "id_lost" in message
    assert "id_met" not in message


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("value", [b"", b'"\\ud800"', b'"\xff"', b"NaN", b"[" * 100_000])
def test_a_body_that_is_not_json_is_refused(protocol, value):
    body = json.dumps(request(protocol, [{"role": "user", "content": None}])).encode().replace(b"null", value)
    assert error(protocol, body)["type"] == "invalid_request_error"


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_nesting_is_bounded_but_brackets_in_text_are_not(protocol):
    def nested(depth):
        return request(
            protocol, tools=[tool(protocol, schema=json.loads('{"a":' * depth + "1" + "}" * depth))]
        )

    assert answer(protocol, nested(DEEPEST_NESTING - 4)).status == 200
    assert "nested more than" in error(protocol, nested(DEEPEST_NESTING))["message"]
    texts = [{"role": "user", "content": text} for text in ("\\", '\\"' + "[" * 1000, '"' + "{" * 1000)]
    assert answer(protocol, request(protocol, texts)).status == 200
