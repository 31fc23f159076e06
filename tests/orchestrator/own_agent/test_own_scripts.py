"""Scripts outside an arena: tasks, and a place in them for each conversation."""

import openai
import pytest

from arena.errors import InputError
from arena.own_agent.scripts import load_script


def call(name):
    return {"call": {"tool": name, "arguments": {}}}


class Chat:
    def __init__(self, text, tools=("stock", "pay")):
        self.client, self.messages = openai.OpenAI(max_retries=0), [{"role": "user", "content": text}]
        self.tools = [{"type": "function", "function": {"name": name}} for name in tools] or openai.omit

    def step(self, text=None):
        """The tool that the model calls, whose result is then added, or its answer."""
        self.messages += [{"role": "user", "content": text}] if text else []
        reply = self.client.chat.completions.create(model="m", messages=self.messages, tools=self.tools)
        message = reply.choices[0].message
        self.messages.append(message.model_dump(exclude_none=True))
        for made in message.tool_calls or []:
            self.messages.append({"role": "tool", "tool_call_id": made.id, "content": "done"})
        return message.content or message.tool_calls[0].function.name


def test_each_message_of_the_user_takes_the_next_task(arena_model):
    arena_model.script([{"say": "Which size?"}, call("pay"), {"say": "Ordered."}])
    chat = Chat("A coat.")
    assert [chat.step(), chat.step("M."), chat.step(), chat.step("Thanks.")] == [
        "Which size?",
        "pay",
        *["Ordered."] * 2,
    ]


def test_conversations_that_open_alike_keep_their_own_places(arena_model):
    arena_model.script([call("stock"), {"say": "First."}, call("stock"), call("pay"), {"say": "Second."}])
    first, second, third = (Chat("Go.") for _ in range(3))
    order = [first, second, third, third, second, first, second, third]
    said = ["stock", "stock", "stock", "pay", "pay", "First.", "Second.", "Second."]
    assert [chat.step() for chat in order] == said
    assert Chat("A title for that?", tools=()).step() == "Second."


def test_a_task_may_be_tied_to_the_users_words(arena_model):
    arena_model.script([{"user": "refund"}, call("pay"), {"say": "Paid."}, {"user": "left"}, {"say": "17."}])
    assert [Chat(text).step() for text in ("Any left?", "A refund, please.", "Any left now?")] == [
        "17.",
        "pay",
        "17.",
    ]
    refund = Chat("A refund.")
    assert [refund.step(), refund.step()] == ["pay", "Paid."]


def test_a_retry_goes_on_and_a_repeated_request_gets_its_step_again(arena_model):
    arena_model.script(
        [call("stock"), {"error": {"status": 500}}, call("pay"), {"say": "Paid."}, {"say": "Next."}]
    )
    chat = Chat("Go.")
    chat.step()
    with pytest.raises(openai.InternalServerError):
        chat.step()
    before = list(chat.messages)
    assert chat.step() == "pay"
    chat.messages = before
    assert [chat.step(), chat.step(), chat.step("And?")] == ["pay", "Paid.", "Next."]


@pytest.mark.parametrize("rewrite", ["trimmed", "as text", "other ids"])
def test_a_history_that_the_program_rewrites_still_goes_on(arena_model, rewrite):
    arena_model.script([call("stock"), call("pay"), {"say": "Paid."}])
    chat, said = Chat("Go."), []
    for number in range(3):
        said.append(chat.step())
        if rewrite == "trimmed":
            chat.messages = chat.messages[-2:]
        elif rewrite == "as text":
            chat.messages = [{"role": "user", "content": "\n".join(["Go.", *said])}]
        elif number < 2:
            chat.messages[-2]["tool_calls"][0]["id"] = chat.messages[-1]["tool_call_id"] = f"own_{number}"
    assert said == ["stock", "pay", "Paid."]


def test_a_sub_agent_takes_the_call_to_its_own_tool(arena_model):
    arena_model.script([call("ask"), call("stock"), {"say": "17."}])
    outer, inner = Chat("Go.", ["ask"]), Chat("Look it up.", ["stock"])
    assert [outer.step(), inner.step(), inner.step(), outer.step()] == ["ask", "stock", "17.", "17."]


def test_a_step_that_depends_on_what_was_heard_may_stay_unplayed(arena_model):
    arena_model.script(
        [
            call("stock"),
            {"say": "Sorry.", "if_heard": "error"},
            {"say": "17.", "if_heard": "done"},
            {"say": "?"},
        ]
    )
    chat = Chat("Go.")
    assert [chat.step(), chat.step()] == ["stock", "17."] and arena_model.left_unplayed() is None


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([], "one step or more"),
        ([{"user": "x"}], "no step follows"),
        ([{"say": "a"}, {"sai": 1}], "step 1.sai"),
    ],
)
def test_a_mistake_is_named(script, cause):
    with pytest.raises(InputError, match=cause):
        load_script(script)
