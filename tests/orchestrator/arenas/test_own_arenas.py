import json
import os

import jsonschema
import pytest
import yaml
from support import SHOP, arena, run, write

from arena.arenas import load_arena
from arena.arenas.builtin import built_in_names, built_in_path
from arena.arenas.format.editor_schema import json_schema
from arena.errors import InputError

HEAD = "name: quiz\ninstructions: Answer.\nitems: {}\n"
CLEAN = 'id,input,say,contains\nq1,"Is it 1,10?",no,no\n1.10,Which release?,1.10,1.10\n'


def items_of(tmp_path, content, name="items.csv"):
    (tmp_path / name).write_bytes(content.encode())
    return [
        item.model_dump() for item in load_arena(str(write(tmp_path / "quiz.yaml", HEAD.format(name)))).items
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "ID; Input ;Say;CONTAINS;\nq1;Is it 1,10?;no;no;\n;;;;\n\n1.10;Which release?;1.10;1.10;\n",
        "Our quiz\n\n" + CLEAN,
        CLEAN.replace("\n1.10", "\n\ufeffid,input,say,contains\n1.10"),
    ],
    ids=["Windows", "semicolons, header case and blank rows", "a title", "two files joined"],
)
def test_a_table_as_people_save_it_gives_the_same_items(tmp_path, saved):
    clean = items_of(tmp_path, CLEAN)
    assert (clean[0]["input"], clean[1]["id"], clean[0]["script"][0]["say"]) == ("Is it 1,10?", "1.10", "no")
    assert items_of(tmp_path, saved) == clean


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "items.csv",
            "input,contians\nHi,x\n",
            "items.csv:1: unknown column 'contians'. Did you mean 'contains'?",
        ),
        ("items.csv", "input,say\nHi,x\nWell, hi,x\n", "items.csv:3: 'x' is under no heading"),
        (
            "items.csv",
            "input;number\nHow many?;1,234\n",
            "items.csv:2: checks.0.number: '1,234' could be read two ways",
        ),
        ("items.csv", 'input,say\n"Hi,x\nHo,y\n', "stray quote"),
        (
            "items.jsonl",
            '{"input": "Hi", "script": [{"say": "x"}]}\n\n{"inptu": 1}\n',
            "items.jsonl:3: inptu: unknown key",
        ),
        ("items.jsonl", "{'input': 1}", "items.jsonl:1: not JSON"),
        ("items.jsonl", '\n{"input": "a", "input": "b"}', "items.jsonl:2: the key 'input' is given twice"),
        ("items.csv", 'input,checks\nHi,"{""number"": 1, ""number"": 2}"', "items.csv:2: checks: the key"),
        ("items.csv", "input,say\nHi,x\nSay,Input\nx,Hi\n", "items.csv:3: a second header"),
        ("items.csv", "input,say\nHi,x\n\ufeffinput,answer,id\n", "items.csv:3: a second header"),
        ("items.csv", "input,say\nHi,x\ninput;equals\nHo;y\n", "items.csv:3: a second header"),
    ],
)
def test_a_fault_in_an_items_file_gets_its_line(tmp_path, name, content, message):
    with pytest.raises(InputError) as error:
        items_of(tmp_path, content, name)
    assert message in str(error.value)


def test_the_editors_schema_takes_every_built_in_arena_and_not_a_slip():
    validator = jsonschema.Draft202012Validator(json_schema())
    for name in built_in_names():
        validator.validate(yaml.load(built_in_path(name).read_bytes(), yaml.CSafeLoader))
    assert not validator.is_valid(yaml.safe_load(SHOP.replace("checks:", "check:")))


def test_a_new_arena_runs_and_overwrites_nothing(tmp_path):
    arena("new", "arena", "shop", cwd=tmp_path)
    assert json.loads((tmp_path / "arena.schema.json").read_text())["properties"]["items"]
    assert run(tmp_path / "run", arenas=[tmp_path / "shop.yaml"]).outcomes() == {"stock-01": "passed"}
    assert "exists already" in arena("new", "arena", "shop.yaml", cwd=tmp_path, expect=2).stderr


def test_a_python_tool_runs_with_no_key(tmp_path):
    source = '''
        import os

        async def stock(sku: str, shelf: int = 1) -> dict:
            """Units in stock."""
            print("noise")
            key = os.environ.get("OPENAI_API_KEY")
            return {"units": {"A1": 17}[sku], "key": key, "shop": os.environ["SHOP"]}
        '''
    write(tmp_path / "tools.py", source)
    file = """
        name: shop
        instructions: Answer.
        tools: [{python: "tools.py:stock", variables: [SHOP]}]
        items:
          - id: one
            input: A1?
            script:
              - call: {tool: stock, arguments: {sku: B2}}
              - call: {tool: stock, arguments: {sku: A1}}
              - say: "17"
        """
    variables = os.environ | {"OPENAI_API_KEY": "sk-secret", "SHOP": "north"}
    done = run(tmp_path / "run", arenas=[write(tmp_path / "shop.yaml", file)], env=variables)
    shown = arena("show", done.folder, "vanilla", "one").stdout
    assert done.outcomes() == {"one": "passed"}
    assert "KeyError: 'B2'" in shown
    assert '{"units":17,"key":null,"shop":"north"}' in shown
    assert "noise" not in done.stdout
    replay = arena("run", "--mode=replay", "--from", done.folder, cwd=tmp_path, expect=2)
    assert "would run the function" in replay.stderr
    write(tmp_path / "tools.py", "import nothing_of_the_kind")
    assert "No module named" in arena("validate", tmp_path / "shop.yaml", expect=2).stderr


def test_an_array_without_items_is_not_charged_to_the_framework(tmp_path):
    arena_file = write(
        tmp_path / "shop.yaml", SHOP.replace("{sku: {type", "{more: {type: array}, sku: {type")
    )
    assert run(tmp_path / "run", arenas=[arena_file]).outcomes() == {"stock-01": "passed"}
