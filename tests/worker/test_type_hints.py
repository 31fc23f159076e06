"""Our type hints take what the schema takes, and what they cannot say is not charged to a framework."""

import pytest
import yaml
from pydantic import ValidationError
from support import run, write

from arena_worker.typed_tools import record_model

# A schema, a value that fits, and one that does not
SCHEMAS = [
    ({"const": "on"}, "on", "off"),
    ({"type": "number", "enum": [1, 2]}, 2, 3),
    ({"type": "array", "enum": [[1], [2]]}, [1], 1),
    ({"type": "string", "minimum": 3}, "a", 5),
    ({"type": "integer", "minimum": 0.5, "maxLength": 1}, 12, 0),
    ({"type": ["string", "integer"], "minimum": 3}, "a", 2),
    ({"type": "string", "pattern": "^(?!x)"}, "a", "x"),
    ({"type": "string", "anyOf": [{"minLength": 3}, {"maxLength": 1}]}, "a", "ab"),
    ({"allOf": [{"type": "integer"}, {"minimum": 3}]}, 3, 2),
    ({"type": "array", "items": True}, [1, "a"], 1),
    ({"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "integer"}}, ["a", 1], 1),
    ({"type": "object", "properties": {"a": True}, "additionalProperties": True}, {"a": 1, "b": 2}, 1),
    ({"type": "object", "properties": {"a": {}}, "anyOf": [{"required": ["a"]}]}, {"a": 1}, 1),
    ({"type": "object", "properties": {"model_config": {"type": "string"}}}, {"model_config": "a"}, 1),
]


@pytest.mark.parametrize(("schema", "right", "wrong"), SCHEMAS)
def test_a_hint_takes_what_its_schema_does(schema, right, wrong):
    model = record_model({"type": "object", "properties": {"value": schema}})
    assert model(value=right).model_dump(by_alias=True, exclude_unset=True) == {"value": right}
    with pytest.raises(ValidationError):
        model(value=wrong)


def run_with(folder, frameworks, properties, arguments):
    tool = {"name": "find", "description": "Finds.", "results": [{"return": "found"}]}
    tool["parameters"] = {"type": "object", "properties": properties}
    call = {"tool": "find", "arguments": arguments}
    item = {"id": "one", "input": "Go.", "script": [{"call": call}, {"say": "Found."}]}
    item["checks"] = [{"tool_order": [call]}]
    arena = {"name": "a", "instructions": "Help.", "tools": [tool], "tables": ["fidelity"], "items": [item]}
    return run(
        folder / "run", frameworks=frameworks, arenas=[write(folder / "a.yaml", yaml.safe_dump(arena))]
    )


@pytest.mark.main_frameworks
def test_only_a_frameworks_own_changes_are_charged_to_it(tmp_path):
    properties = {f"p{index}": schema for index, (schema, _, _) in enumerate(SCHEMAS)}
    properties["adults"] = {"type": "integer", "enum": ["1", "2", "any"]}
    arguments = {f"p{index}": right for index, (_, right, _) in enumerate(SCHEMAS)}
    done = run_with(tmp_path, ["pydantic_ai"], properties, arguments)
    assert done.outcomes() == {"one": "passed"}
    assert "schema:" not in done.stdout and "argument:" not in done.stdout
    strict = run_with(tmp_path / "strict", ["openai_agents"], {"adults": properties["adults"]}, {})
    assert "an optional parameter becomes required" in strict.stdout and "a type changes" not in strict.stdout


@pytest.mark.frameworks
def test_agno_fills_in_no_parameter_of_a_tool_that_is_given_by_its_schema(tmp_path):
    arguments = {"self": "me", "agent": "Ada", "team": "red", "files": "two"}
    done = run_with(tmp_path, ["agno"], {name: {"type": "string"} for name in arguments}, arguments)
    assert done.outcomes() == {"one": "passed"}


def test_a_recursive_definition_is_one_class_under_its_own_name():
    part = {"$ref": "#/$defs/Part"}
    holder = {"type": "object", "properties": {"parts": {"type": "array", "items": part}, "spare": part}}
    model = record_model({"type": "object", "properties": {"a": part, "b": part}, "$defs": {"Part": holder}})
    assert list(model.model_json_schema()["$defs"]) == ["Part"]
    assert model.model_validate({"a": {"parts": [{"spare": {}}]}}).a.parts[0].spare.parts is None
