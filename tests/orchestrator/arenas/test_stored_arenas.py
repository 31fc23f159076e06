"""The keys that choose trials and charts: what they decide, and how stored arenas come by them."""

import hashlib
import json

import pytest

from arena.arenas import load_arena
from arena.arenas.builtin import built_in_names
from arena.arenas.format.json_schemas import STORED
from arena.arenas.format.model import Arena
from arena.frameworks import load_framework
from arena.records import Settings
from arena.trials.plan import Plan

OWN = {
    "name": "own",
    "instructions": "Help.",
    "items": [{"id": "a", "input": "Hi", "script": [{"say": "Hi"}]}],
}


@pytest.mark.parametrize("name", built_in_names())
def test_an_arena_stored_without_the_keys_gains_them_and_keeps_its_hash(name):
    arena = load_arena(name).model_copy(update={"compared_on": []})  # which no stored run needs
    keys = {"hardened": True, "charts": True, "items": {"__all__": {"kind"}}}
    stored = arena.model_dump_json(exclude_defaults=True, exclude=keys)
    assert Arena.model_validate_json(stored, context=STORED) == arena
    assert Arena.model_validate_json(arena.to_json(), context=STORED) == arena
    assert arena.content_hash() == hashlib.sha256(stored.encode()).hexdigest()


def test_an_arena_stored_today_gains_nothing_from_its_tables():
    arena = Arena.model_validate(OWN | {"tables": ["cures", "growth"]})
    stored = Arena.model_validate_json(arena.to_json(), context=STORED)
    assert (stored.hardened, stored.charts) == (False, [])


@pytest.mark.parametrize("damage", [{"tables": 3}, {"items": None}, {"tables": ["kinds"], "items": [3]}])
def test_a_damaged_stored_arena_is_refused(damage):
    with pytest.raises(ValueError, match="validation error"):
        Arena.model_validate_json(json.dumps(OWN | damage), context=STORED)


@pytest.mark.parametrize(
    ("keys", "profiles"),
    [({"hardened": True}, ["shipped", "hardened"]), ({"tables": ["cures"]}, ["shipped"])],
)
def test_only_the_key_hardened_adds_hardened_trials(keys, profiles):
    vanilla = load_framework("vanilla")
    plan = Plan(Settings(profiles=["all"]), [Arena.model_validate(OWN | keys)], [vanilla])
    assert [entry.profile for entry in plan.entries(vanilla)] == profiles


def test_a_table_of_items_may_give_their_kinds(tmp_path):
    (tmp_path / "items.csv").write_text("input,say,kind\nHi,Hi,Greeting\nBye,Bye,\n")
    (tmp_path / "own.yaml").write_text(json.dumps(OWN | {"items": "items.csv"}))
    assert [item.kind for item in load_arena(str(tmp_path / "own.yaml")).items] == ["Greeting", None]
