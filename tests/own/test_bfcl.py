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
