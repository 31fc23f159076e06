"""Conversations that the provider keeps: stored responses, and threads on Messages."""

import json

from support.protocols import REPLIES, USER, answer, calls, error, parse, request, results, tool

from arena_gateway.conversation import Message, Quirks, Reply
from arena_gateway.protocols.stored_history import History


def begin(history, reply=REPLIES["batch"], **fields):
    first = answer("responses", request("responses", **fields), reply, history)
    return first, results("responses", *(call.id for call in first.reply.calls))


def after(first, conversation=(USER,), **fields):
    return request("responses", conversation, previous_response_id=first.reply_id, **fields)


def test_kept_history_is_billed_as_if_it_were_sent():
    history = History()
    first, outputs = begin(history, REPLIES["call"])
    sent = request("responses", [USER, *calls("responses", first.reply.calls[0].id), *outputs])
    continued = answer("responses", after(first, outputs), history=history)
    assert continued.usage == answer("responses", sent).usage
    assert continued.usage.prompt > first.usage.prompt


def test_instructions_do_not_carry_over_but_system_messages_do():
    history = History()
    body = request("responses", [{"role": "developer", "content": "Kept."}], instructions="Old.")
    first = answer("responses", body, Reply("One."), history)
    second = answer("responses", after(first, instructions="Older."), Reply("Two."), history)
    prompt = history.expand(parse("responses", after(second, [], instructions="New.")))
    assert [message.text for message in prompt.messages] == ["New.", "Kept.", "One.", USER["content"], "Two."]


def test_a_kept_call_needs_its_result():
    history = History()
    first, outputs = begin(history)
    found = error("responses", after(first, outputs[:1]), history=history)
    assert first.reply.calls[1].id in found["message"]


def test_only_stored_responses_are_kept():
    history = History()
    unstored, _ = begin(history, REPLIES["text"], store=False)
    for first in (unstored, answer("chat", request("chat", store=True), history=history)):
        assert error("responses", after(first), history=history)["code"] == "previous_response_not_found"


def test_item_references_stand_for_the_items_of_a_reply():
    history = History()
    first, outputs = begin(history)
    references = [
        {"type": "item_reference", "id": item["id"]} for item in json.loads(first.response)["output"]
    ]
    body = request("responses", [USER, *references, *outputs])
    assert history.expand(parse("responses", body)).messages[1] == Message(
        "assistant", "Let me look.", first.reply.calls
    )
    assert answer("responses", body, history=history).status == 200
    assert references[0]["id"] in error("responses", body, 404)["message"]


def test_the_conversation_used_longest_ago_is_forgotten():
    history = History(largest=35_000)
    used, unused = (begin(history, Reply("x" * 10_000))[0] for _ in range(2))
    history.expand(parse("responses", after(used)))
    for _ in range(2):
        begin(history, Reply("x" * 10_000))
    assert error("responses", after(unused), history=history)["code"] == "previous_response_not_found"
    [item] = json.loads(unused.response)["output"]
    assert error("responses", request("responses", [{"id": item["id"]}]), 404, history)["param"] == "input"
    assert answer("responses", after(used), history=history).status == 200


def test_bare_reasoning_comes_back_only_if_it_was_stored():
    for stored in (True, False):
        history = History()
        first, _ = begin(history, Reply("Yes.", quirks=Quirks(reasoning="Hm.")), store=stored)
        thought, said = json.loads(first.response)["output"]
        del thought["encrypted_content"]
        body = request("responses", [USER, thought, said, USER], store=False)
        assert answer("responses", body, history=history).status == (200 if stored else 404)


def test_a_kept_call_to_an_async_tool_needs_no_result():
    history, tools = History(), [tool("responses") | {"async": True}]
    first, _ = begin(history, REPLIES["call"], tools=tools)
    assert json.loads(first.response)["output"][0]["async"] is True
    assert answer("responses", after(first, tools=tools), history=history).status == 200


SETUP = {"system": "Be brief.", "tools": [tool("messages")]}


def begin_thread(history):
    body = request("messages", thread={"type": "create"}, **SETUP)
    first = answer("messages", body, REPLIES["call"], history)
    return first, first.reply.calls[0].id


def in_thread(previous, conversation):
    return request(
        "messages", conversation, thread={"type": "continue", "previous_message_id": previous.reply_id}
    )


def test_a_thread_keeps_its_system_prompt_its_tools_and_its_open_calls():
    history = History()
    first, call_id = begin_thread(history)
    outputs = results("messages", call_id)
    sent = request("messages", [USER, *calls("messages", call_id), *outputs], **SETUP)
    second = answer("messages", in_thread(first, outputs), history=history)
    assert second.usage == answer("messages", sent).usage
    assert call_id in error("messages", in_thread(first, [USER]), history=history)["message"]
    assert "unexpected" in error("messages", in_thread(second, outputs), history=history)["message"]
    third = history.expand(parse("messages", in_thread(second, [USER])))
    assert (third.text_of("system"), len(third.tools)) == ("Be brief.", 1)


def test_a_running_call_stays_open_in_a_thread():
    history = History()
    first, call_id = begin_thread(history)
    running = {"type": "tool_result", "tool_use_id": call_id, "status": "running"}
    second = answer("messages", in_thread(first, [USER | {"content": [running]}]), history=history)
    assert answer("messages", in_thread(second, results("messages", call_id)), history=history).status == 200


def test_an_unknown_thread_gets_the_code_on_which_a_client_starts_again():
    first, _ = begin_thread(History())
    assert error("messages", in_thread(first, [USER]), 404)["details"] == {"error_code": "thread_not_found"}
