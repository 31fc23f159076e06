import json

import pytest
from support import run, write
from support.reports import arena, words

from arena.arenas import load_arena

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "stock",
            "parameters": {"type": "object", "properties": {"sku": {"type": "string"}}},
        },
    }
]


def said(role, content):
    return {"role": role, "content": content}


def called(result, text=None):
    call = {"id": "call_1", "type": "function", "function": {"name": "stock", "arguments": '{"sku": "A1"}'}}
    return [
        said("assistant", text) | {"tool_calls": [call]},
        said("tool", result) | {"tool_call_id": "call_1"},
    ]


OPENING = [
    said("system", "Help."),
    said("user", "How many?"),
    *called("17", "Let me see."),
    said("assistant", "17."),
]
CHATS = {
    "ends on an answer": [*OPENING, said("user", "And now?"), *called(""), said("assistant", "None.")],
    "ends on the user": [*OPENING, said("user", [{"type": "text", "text": "Bye."}])],
    "ends on a result": [*OPENING, said("user", "And now?"), *called("16")],
    "has one turn, which ends on a result": OPENING[:-1],
}


def imported(folder, *lines):
    source = write(folder / "chats.jsonl", "\n".join(map(json.dumps, lines)))
    return folder / "chats.yaml", arena("import", "chats", source, "--out", folder / "chats.yaml").stderr


def test_each_chat_passes_with_just_the_recorded_calls(tmp_path):
    path, remarks = imported(tmp_path, *({"messages": chat, "tools": TOOLS} for chat in CHATS.values()))
    assert len(remarks.splitlines()) == 1
    done = run(tmp_path / "run", arenas=[path], options=["--protocol=all"])
    for number, chat in enumerate(CHATS.values(), 1):
        roles = [message["role"] for message in chat]
        for trial in done.select(item=f"chat-{number:02}"):
            assert (trial["outcome"], trial["llm_calls"]) == ("passed", roles.count("assistant"))
            assert len(trial["turns"]) == roles.count("user")
    [results, _] = load_arena(str(path)).items[0].tools[0].results
    assert [outcome.text for outcome in results.sequence] == ["17", ""]


def test_the_guide_prices_whole_conversations(tmp_path):
    path, _ = imported(tmp_path, {"messages": CHATS["ends on an answer"], "tools": TOOLS})
    done = run(tmp_path / "run", arenas=[path])
    [vanilla] = json.loads(arena("guide", "--from", done.folder, "--format=json").stdout)["qualified"]
    assert (vanilla["projection"]["calls"], vanilla["projection"]["prompt_tokens"]) == (
        4,
        done.trials[0]["prompt_tokens"],
    )


@pytest.mark.parametrize(
    ("messages", "remark"),
    [
        ([said("assistant", "Hello."), *OPENING[1:]], "before the user's first message"),
        ([*OPENING, said("assistant", "More?")], "two messages of the assistant in a row"),
        ([*OPENING, said("system", "Be brief."), *OPENING[1:]], "a later system message"),
        ([*OPENING[:3], OPENING[-1]], "no result was recorded for a call to stock"),
        ([*OPENING[:2], OPENING[3], OPENING[-1]], "a result that answers no call"),
        ([said("user", [{"type": "image_url", "image_url": {"url": "x"}}]), OPENING[-1]], "images"),
        ([said("customer", "Hi.")], "Left out line 2"),
        ([said("user", "Hi.")], "Left out line 2: it has no user's message with a reply"),
    ],
)
def test_what_cannot_be_kept_is_named(tmp_path, messages, remark):
    _, remarks = imported(tmp_path, *({"messages": each, "tools": TOOLS} for each in (OPENING, messages)))
    assert remark in words(remarks)


def test_tools_that_are_not_listed_are_taken_from_the_calls(tmp_path):
    path, remarks = imported(tmp_path, {"messages": OPENING})
    assert "taken from the calls" in remarks
    assert run(tmp_path / "run", arenas=[path]).outcomes() == {"chat-01": "passed"}


def test_a_run_with_turns_imports_with_every_turn(tmp_path):
    first = run(tmp_path / "first", items=["support-cancel", "restart-between-turns"])
    arena("import", "recording", first.folder, "--out", tmp_path / "again.yaml")
    again = run(tmp_path / "again", arenas=[tmp_path / "again.yaml"])
    assert {t["item"]: t["requests_hash"] for t in again.trials} == {
        t["item"]: t["requests_hash"] for t in first.trials
    }


@pytest.mark.outside_data
def test_real_conversations_pass_on_four_frameworks_with_the_recorded_calls(outside_data, tmp_path):
    source = outside_data / "airline-chats" / "chats.jsonl"
    remarks = arena("import", "chats", source, "--out", tmp_path / "air.yaml").stderr
    assert len(remarks.splitlines()) == 1
    chats = [json.loads(line)["messages"] for line in source.read_text("utf-8").splitlines()]
    recorded = [("passed", sum(message["role"] == "assistant" for message in chat)) for chat in chats]
    frameworks = ["vanilla", "langgraph", "pydantic_ai", "openai_agents"]
    done = run(tmp_path / "run", frameworks=frameworks, arenas=[tmp_path / "air.yaml"])
    for name in frameworks:
        assert [(trial["outcome"], trial["llm_calls"]) for trial in done.select(framework=name)] == recorded
