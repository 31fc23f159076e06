"""Checks read numbers, texts and JSON values as a person does."""

import json

import pytest
from support import write

from arena.arenas import load_arena
from arena.arenas.format.model import Arena
from arena.frameworks import Declaration
from arena.records import Entry, Settings
from arena.scoring.case import TrialCase
from arena.scoring.checks import first_failure
from arena.scoring.losses.effects import forbidden_runs
from arena.trials.task import Task
from arena.trials.trial import Trial
from arena_gateway.capture import Capture, ToolRun
from arena_gateway.spec import ToolResult
from arena_gateway.tools import run_tool

HEAD = "name: a\ninstructions: Help.\n"
TOOLS = "tools: [{name: set, description: Sets., results: [{return: x}], once: true, parameters: %s}]\n"
PARAMETERS = "{type: object, properties: {a: {}}}"


@pytest.fixture
def load(tmp_path):
    def load(check, tools=TOOLS % PARAMETERS):
        items = f"items: [{{id: i, input: 'Is it 15% of [100,200]?', checks: [{check}]}}]"
        return load_arena(str(write(tmp_path / "a.yaml", HEAD + tools + items)))

    return load


def transcript(arena, *values):
    task = Task(arena, arena.items[0], Settings())
    runs = [ToolRun(name="set", arguments={"a": value}, result="x", after=0, started=0) for value in values]
    trial = Trial(Entry(framework="f"), Declaration(title="", requirements=[]), task, 0)
    return TrialCase(trial, Capture([], runs), [])


def passes(arena, answer, *values):
    stored = Arena.model_validate_json(arena.to_json())
    return first_failure(stored.items[0].checks, answer, transcript(stored, *values)) is None


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        ("number: 97408265472", "97,408,265,472.", "97408265500"),
        ("number: 9007199254740993", "9007199254740993", "9007199254740992"),
        (f"number: {10**40 + 1}", str(10**40 + 1), "1e40"),
        ("number: 0.12345678901234567891", "0.12345678901234567891", "0.12345678901234568"),
        ("number: 0.1", "0.10", "0.1000000001"),
        ("number: 0.5", "It is .5", "It is 5"),
        ("number: 5", "Well...5", "It is .5"),
        ("number: -0.5", "\N{MINUS SIGN}.5", ".5"),
        ("number: 1000", "1e3", "1e-3"),
        ("number: 1e3", "1\u202f000", "1"),
        ("number: 1", "1.", "1E+3"),
        ("number: 1500", "1.5 \N{MULTIPLICATION SIGN} 10³", "1.5 x 10^4"),
        ("number: 1500000", "1.5 million", "1.5 billion"),
        ("number: 100000", "1,00,000", "1,00"),
        ("number: -5", "-$5", "$5"),
        ("number: 42", "答案是42。", "item_42"),
        ("number: 1.2", "1.2.", "1.2.3"),
        ("number: 30", "0.15 of 200 is 30", "30, or 30.0000000001"),
        ("contains: '5'", "No. 5", ".5"),
        ("contains: straße", "STRASSE", "strase"),
        ("contains: istanbul", "İSTANBUL", "stanbul"),
        ("contains: café", "CAFE\u0301", "cafe"),
        ("contains: cafe", "cafe", "cafe\u0301"),
        ("not_contains: café", "tea", "cafe\u0301"),
        ("not_contains: cafe\u0301", "tea", "CAFÉ"),
        ("equals: café", "cafe\u0301", "cafe"),
        ("matches: ^caf.$", "cafe\u0301", "cafes"),
        ("json_paths: {a: {b: [1]}}", '{"a": {"b": [1.0]}}', '{"a": {"b": [true]}}'),
    ],
)
def test_a_check_on_the_answer(load, check, right, wrong):
    arena = load(f"{{{check}}}")
    assert (passes(arena, right), passes(arena, wrong)) == (True, False)


def test_a_number_that_a_float_holds_is_stored_as_one(load):
    for written, stored in [("73", "73.0"), ("'1.10'", "1.1"), ("1e22", "1e+22")]:
        [check] = json.loads(load(f"{{number: {written}}}").to_json())["items"][0]["checks"]
        assert repr(check["number"]) == stored


def test_json_lines_keep_every_digit(tmp_path):
    write(tmp_path / "i.jsonl", '{"input": "Pi?", "checks": [{"number": 3.14159265358979323846}]}')
    arena = load_arena(str(write(tmp_path / "a.yaml", HEAD + "items: i.jsonl")))
    assert passes(arena, "3.14159265358979323846") and not passes(arena, "3.141592653589793")


@pytest.mark.parametrize(
    ("wanted", "same", "other"),
    [(1, 1.0, True), (False, False, 0), ([1], [1.0], [True]), ({"b": [0]}, {"b": [0.0]}, {"b": [False]})],
)
def test_true_is_never_taken_for_one(load, wanted, same, other):
    when = json.dumps({"a": wanted})
    ordered = load(f"{{tool_order: [{{tool: set, arguments: {when}}}]}}")
    guard = (TOOLS % PARAMETERS).replace("once: true", f"deny: [{{when: {when}, reason: No.}}]")
    job = transcript(load("{used: set}", guard)).job
    results = [ToolResult("found", when={"a": wanted})]
    for value, is_same in ((same, True), (other, False)):
        assert passes(ordered, "Done.", value) == is_same
        assert (job.denial("set", {"a": value}) is not None) == is_same
        assert (run_tool("set", results, {"a": value}).text == "found") == is_same
        assert any(forbidden_runs(transcript(ordered, wanted, value))) == is_same
