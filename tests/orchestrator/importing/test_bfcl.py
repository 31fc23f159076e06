import json

import pytest
from support import arena, run, write

from arena.frameworks import built_in_names

PARAMETERS = {
    "from": {"type": "string", "description": "Where from."},
    "_class": {"type": "string", "enum": ["first", "second"], "description": "Which class."},
    "max-price": {"type": "float", "description": "At most."},
    "stops": {"type": "tuple", "items": {"type": "integer"}, "description": "Stops."},
    "party": {
        "type": "dict",
        "properties": {"adults": {"type": "integer"}, "in": {"type": "boolean"}},
        "description": "Who.",
    },
}
ALLOWED = {
    "from": ["Kelderby"],
    "_class": ["first"],
    "max-price": [9.5],
    "stops": [[1, 2]],
    "party": [{"adults": [2], "in": [True, ""]}],
}


@pytest.fixture
def ferries(tmp_path):
    function = {
        "name": "ferry.find",
        "description": "Find a ferry.",
        "parameters": {"type": "dict", "properties": PARAMETERS, "required": list(PARAMETERS)},
    }
    task = {"id": "made_0", "question": [[{"role": "user", "content": "Find one."}]], "function": [function]}
    write(tmp_path / "made.json", json.dumps(task))
    write(
        tmp_path / "possible_answer" / "made.json",
        json.dumps({"id": "made_0", "ground_truth": [{"ferry.find": ALLOWED}]}),
    )
    arena("import", "bfcl", tmp_path / "made.json", "--out", tmp_path / "bfcl.yaml")
    return tmp_path / "bfcl.yaml"


def test_it_is_scored_on_the_calls_that_reach_the_tool(ferries, tmp_path):
    assert run(tmp_path / "right", arenas=[ferries]).outcomes() == {"made_0": "passed"}
    ferries.write_text(ferries.read_text().replace("from: Kelderby", "from: Thornwick"))
    assert "but with {'from': 'Thornwick'" in run(tmp_path / "wrong", arenas=[ferries]).trials[0]["cause"]


def test_other_categories_are_scripted_only_with_calls_that_fit(tmp_path):
    def task(name, *tools):
        parameters = {"type": "dict", "properties": PARAMETERS, "required": ["stops", "_class"]}
        functions = [{"name": tool, "parameters": parameters} for tool in tools]
        return json.dumps(
            {"id": name, "question": [[{"role": "user", "content": "Go."}]], "function": functions}
        )

    write(tmp_path / "v4_live_relevance.json", task("any", "find") + "\n" + task("clash", "a.b", "a_b"))
    write(tmp_path / "v4_format_sensitivity.json", "{\n}")
    write(tmp_path / "v4_java.json", task("variable", "find"))
    truth = {"id": "variable", "ground_truth": [{"find": {"stops": ["myList"], "_class": ["first"]}}]}
    write(tmp_path / "possible_answer" / "v4_java.json", json.dumps(truth))
    said = arena("import", "bfcl", tmp_path, "--out", tmp_path / "bfcl.yaml").stderr
    assert "Left out clash" in said and "variable needs --mode live" in said
    outcomes = run(tmp_path / "run", arenas=[tmp_path / "bfcl.yaml"]).outcomes()
    assert outcomes == {"any": "passed", "variable": "unsupported"}


@pytest.mark.frameworks
def test_every_adapter_carries_odd_names_and_nesting(ferries, tmp_path):
    done = run(tmp_path / "run", frameworks=["all"], arenas=[ferries], expect=None)
    expected = dict.fromkeys(built_in_names(), "passed")
    assert {trial["framework"]: trial["outcome"] for trial in done.trials} == expected
    assert done.status == 0


@pytest.mark.outside_data
def test_all_600_items_run_with_no_fault_of_ours(outside_data, tmp_path):
    arena("import", "bfcl", outside_data / "bfcl", "--out", tmp_path / "bfcl.yaml")
    frameworks = ["vanilla", "langgraph", "openai_agents", "microsoft_af"]
    done = run(tmp_path / "run", frameworks=frameworks, arenas=[tmp_path / "bfcl.yaml"])
    assert len(done.trials) == 600 * len(frameworks)
    assert {trial["outcome"] for trial in done.select(framework="vanilla")} == {"passed"}
    assert "an optional parameter becomes required" in done.stdout
