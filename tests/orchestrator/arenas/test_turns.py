"""Items with turns, sequences of results, and MCP's own keys."""

import json

import pytest
from support import assert_ends, framework_folder, run, write
from support.reports import arena, words

from arena.store import read_run

STOCK = {"name": "stock", "description": "Units.", "results": [{"return": "17 units"}]}
ASK = {"input": "How many?", "script": [{"call": {"tool": "stock"}}, {"say": "Some."}]}
THANK = {"input": "Thanks.", "script": [{"say": "Welcome."}]}


def arena_file(folder, item, tool=STOCK, **head):
    data = {"name": "talk", "instructions": "Help.", "tools": [tool], "items": [{"id": "a", **item}], **head}
    return write(folder / "talk.yaml", json.dumps(data))


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ({"turns": []}, "must not be empty"),
        ({"turns": [ASK], "input": "Hi."}, "each turn has its own `input`"),
        ({"turns": [{"script": [{"say": "Hi."}]}]}, "`input` is missing"),
        ({"turns": [ASK, {"input": "And?"}]}, "it needs a `script`"),
        ({"turns": [{"input": "Hi."}]}, "its turns need a `script`, or `checks`"),
        ({"turns": [ASK | {"script": ASK["script"][:1]}]}, "must end with an answer"),
        ({"turns": [ASK | {"checks": [{"used": "stok"}]}]}, "Did you mean 'stock'?"),
        ({"turns": [ASK | {"cancel_during": "stok"}]}, "Did you mean 'stock'?"),
        ({"turns": [ASK | {"restart": True}]}, "the first turn takes no"),
        ({"turns": [ASK, THANK | {"with_previous": True}]}, "need a `conversation` each"),
        ({"turns": [ASK, ASK | {"with_previous": True, "conversation": "b"}]}, "told apart by their inputs"),
        ({"turns": [ASK], "trim": True}, "cannot be combined with `trim`"),
        ({"turns": [THANK] * 1001}, "up to 1,000 turns"),
        ({"input": "Hi.", "expect": "any", "script": [{"cancel": True}]}, "`cancel` goes in the script of"),
        (ASK | {"tools": [STOCK | {"results": [{"return": "1", "fault": "cut"}]}]}, "needs `over_mcp: true`"),
        (
            ASK | {"tools": [STOCK | {"results": [{"mcp": {"content": [{"type": "image"}]}}]}]},
            "needs the text `data`",
        ),
    ],
)
def test_a_mistake_is_named(tmp_path, item, cause):
    assert cause in words(arena("validate", arena_file(tmp_path, item), expect=2).stderr)


def test_a_sequence_gives_each_result_once_and_then_its_last(tmp_path):
    tool = STOCK | {"results": [{"sequence": [{"raise": "Busy."}, {"return": "17"}, {"return": "16"}]}]}
    done = run(
        tmp_path / "run", arenas=[arena_file(tmp_path, {"turns": [ASK] * 4}, tool)], options=["--repeat=2"]
    )
    with read_run(done.folder) as store:
        for score in store.scores():
            runs = store.evidence(score)[0].tool_runs
            assert [(each.turn, each.result, each.raised) for each in runs] == [
                (0, "Busy.", True),
                (1, "17", False),
                (2, "16", False),
                (3, "16", False),
            ]


def test_the_users_next_message_is_not_taken_for_a_result(tmp_path):
    drops_the_call = """
        if "many" in job.input:
            [call] = vanilla.complete(job, [{"role": "user", "content": job.input}]).calls
            return agent[call.name]()
        """
    mine = framework_folder(tmp_path / "mine", drops_the_call)
    write(mine / "framework.toml", "title = 'Mine'\nrequirements = []\nfeatures.turns = 'a list'\n")
    item = {"turns": [ASK, THANK | {"input": "17 units"}]}
    done = run(tmp_path / "run", frameworks=[mine], arenas=[arena_file(tmp_path, item)])
    assert_ends(done.trial("a"), "silent", "in turn 1: the result of stock")
    assert [turn["outcome"] for turn in done.trial("a")["turns"]] == ["silent", "passed"]


def test_any_arena_runs_over_mcp_and_shows_that_wire(tmp_path):
    path = arena_file(tmp_path, {"turns": [ASK, THANK]})
    done = run(tmp_path / "run", arenas=[path], options=["--tools=functions", "--tools=mcp"])
    assert [(trial["tools"], trial["outcome"]) for trial in done.trials] == [
        ("functions", "passed"),
        ("mcp", "passed"),
    ]
    assert done.trials[0]["requests_hash"] == done.trials[1]["requests_hash"]
    shown = arena("show", done.folder, "vanilla", "a").stdout
    assert "MCP: tools/call: 200" in shown
    assert "Request 3 in turn 2" in shown


def test_a_schema_reaches_the_framework_as_written(tmp_path):
    node = {"type": "object", "properties": {"parts": {"type": "array", "items": {"$ref": "#/$defs/Part"}}}}
    schema = {"type": "object", "properties": {"of": {"$ref": "#/$defs/Part"}}, "$defs": {"Part": node}}
    calls = [
        {"call": {"tool": "stock", "arguments": {"of": {"parts": [{"parts": parts}]}}}} for parts in ([], 3)
    ]
    path = arena_file(tmp_path, ASK | {"script": [*calls, {"say": "Some."}]}, STOCK | {"parameters": schema})
    assert "3 is not of type 'array'" in words(arena("validate", path).output)
    with read_run(run(tmp_path / "run", arenas=[path]).folder) as store:
        [tool] = json.loads(next(store.exchanges()).request)["tools"]
    assert tool["function"]["parameters"] == schema
