"""Files and recordings that are wrong in odd ways get a message, and what is imported loads."""

import json
import shutil
import sqlite3
import zipfile

import pytest
from support import ROOT, SHOP, write

from arena.arenas import load_arena
from arena.arenas.format.structured_answers import record_problem
from arena.arenas.format.tools import Tool
from arena.environments.releases import releases_between
from arena.environments.repin import Pins, select_frameworks
from arena.errors import InputError
from arena.importing import arena_text
from arena.importing.bfcl import items_of_bfcl
from arena.importing.recording import _tool_data, items_of_run
from arena.importing.steps import script_of
from arena.store import read_run
from arena_gateway.capture import ToolRun
from arena_gateway.conversation import Call, Reply


def imported(tmp_path, *items):
    return load_arena(str(write(tmp_path / "a.yaml", arena_text({"name": "a"}, items, print))))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('contains: "17"', "sentences: [1]", "a.yaml:20: items[0].checks[0].sentences"),
        ("type: string", "type: string, pattern: 'a{99999999999}'", "not a regular expression"),
        ("name: shop", "name: !<%c0%80> shop", "not valid YAML"),
        ("when: {sku: A1}", f"when: {{sku: {2**64}}}", "must fit in 64 bits"),
        ("name: shop", "name: *shop", "a.yaml:1: no anchor &shop"),
        ("items:", "---\nitems:", "a.yaml:13: a second document"),
        (SHOP[SHOP.index("items:") :], 'items: "a\\0.csv"', "is not a file's name"),
    ],
    ids=lambda value: value[:20],
)
def test_an_odd_arena_file_gets_a_message(tmp_path, old, new, message):
    with pytest.raises(InputError) as error:
        load_arena(str(write(tmp_path / "a.yaml", SHOP.replace(old, new))))
    assert message in str(error.value)


def test_a_mappings_own_keys_win_over_merged_ones_and_an_earlier_merge_over_a_later(tmp_path):
    merged = "arguments: {a: &a {x: 1, y: 1}, b: {y: 0, <<: [*a, {x: 2, z: 2}]}, '<<': 3}"
    [item] = load_arena(str(write(tmp_path / "a.yaml", SHOP.replace("arguments: {sku: A1}", merged)))).items
    assert item.script[0].call[0].arguments == {"a": {"x": 1, "y": 1}, "b": {"x": 1, "y": 0, "z": 2}, "<<": 3}


@pytest.mark.parametrize("value", ['"\\ud800"', "NaN"])
def test_a_line_that_a_run_could_not_store_is_refused(tmp_path, value):
    write(tmp_path / "a.jsonl", '{"input": "Hi", "script": [{"say": {"a": ?}}]}'.replace("?", value))
    with pytest.raises(InputError, match=r"a\.jsonl:1: not JSON"):
        load_arena(str(write(tmp_path / "a.yaml", "{name: a, instructions: Help., items: a.jsonl}")))


@pytest.mark.parametrize("number", ["NaN", "1" + "0" * 400], ids=["NaN", "huge"])
def test_a_number_that_cannot_be_divided_does_not_fit(number):
    assert record_problem(number, {"multipleOf": 0.3})


@pytest.mark.parametrize(
    "arguments",
    [
        json.dumps({"<<": "tRue", "b": "1e3", "c": "a\x85b", "d": 10**400}),
        '{"a": "\\ud800"}',
        '{"a":' * 60 + "1" + "}" * 60,
    ],
    ids=["words of YAML's", "a lone surrogate", "deep"],
)
def test_a_models_arguments_survive_an_import(tmp_path, arguments):
    item = {"id": "a", "input": "Hi", "tools": ["search"], **script_of([Reply(calls=[Call("f", arguments)])])}
    [call] = imported(tmp_path, item).items[0].script[0].call
    assert json.loads(call.compile({}).arguments) == json.loads(arguments)


def test_an_import_leaves_out_an_id_that_it_has_had(tmp_path):
    item = {"id": "a", "input": "Hi", "script": [{"say": "Hello."}]}
    assert len(imported(tmp_path, item, item).items) == 1


def test_a_python_tool_is_imported_as_its_results():
    parameters = {"type": "object", "properties": {"a": {"type": "integer"}}}
    tool = Tool(name="f", description="F.", parameters=parameters, python="tools.py:f", once=True)
    run = ToolRun(name="f", arguments={"a": 1}, result="One.", after=1, started=0)
    made = Tool.model_validate(_tool_data(tool, [run]))
    assert (made.python, made.once, made.results[0].when, made.results[0].text) == (
        None,
        True,
        {"a": 1},
        "One.",
    )


@pytest.mark.parametrize("damage", ["UPDATE arenas SET content = '{}'", "DELETE FROM arenas"])
def test_a_damaged_recording_gets_a_message(tmp_path, damage):
    folder = shutil.copytree(ROOT / "results/recordings/smollm2", tmp_path / "copy")
    database = sqlite3.connect(folder / "trials.sqlite", isolation_level=None)
    database.execute(damage)
    database.close()
    with read_run(folder) as store, pytest.raises(InputError, match="is damaged"):
        list(items_of_run(store, print))


def test_a_bfcl_task_with_no_id_is_named_by_its_line(tmp_path):
    said = []
    assert not list(items_of_bfcl(write(tmp_path / "irrelevance.json", '{"question": []}'), said.append))
    assert said[0].startswith("Left out 1:")


@pytest.mark.parametrize(
    "text",
    [
        "[[package]]\nversion = '1'",
        "[[package]]\nname = []\nversion = '1'",
        "[[package]]\nname = 'a'\nversion = \"1\\n--no-index\"",
        "[[package]]\nname = " + "[" * 2000,
        "a = '''\n[[package]]\n'''",
        "a==one!",
    ],
    ids=lambda text: text[:30],
)
def test_an_odd_lock_file_gets_a_message(tmp_path, text):
    with pytest.raises(InputError, match=r"uv\.lock: "):
        select_frameworks(["vanilla"], Pins(lock=write(tmp_path / "uv.lock", text)))


def test_releases_leave_out_previews_whatever_the_terminal(tmp_path, monkeypatch):
    for version in ("1.0", "1.1rc1", "1.2", "1.3"):
        with zipfile.ZipFile(tmp_path / f"sample-{version}-py3-none-any.whl", "w") as wheel:
            metadata = f"Metadata-Version: 2.1\nName: sample\nVersion: {version}\n"
            wheel.writestr(f"sample-{version}.dist-info/METADATA", metadata)
    monkeypatch.setenv("UV_CONFIG_FILE", str(write(tmp_path / "uv.toml", "no-index = true\nno-cache = true")))
    monkeypatch.setenv("UV_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert [each.version for each in releases_between("sample", "1.0", "latest")] == ["1.0", "1.2", "1.3"]


def test_an_index_that_cannot_be_asked_is_not_taken_for_a_missing_release(monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_NO_CACHE", "1")
    with pytest.raises(InputError, match="Could not look up"):
        releases_between("smolagents", "1.0", "2.0")
