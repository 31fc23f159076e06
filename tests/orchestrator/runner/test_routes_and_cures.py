"""Which trials `--protocol own` and the profiles plan, and what a flag and a single cure do in a run."""

import msgspec
import pytest
from support import run

from arena.arenas import load_arenas
from arena.errors import InputError
from arena.frameworks import Cure, Declaration, Framework, Route, built_in_names, load_framework
from arena.records import Settings
from arena.store import read_run
from arena.trials.plan import Plan
from arena_worker.job import Result


def planned(framework, arenas, **settings):
    framework = load_framework(framework) if isinstance(framework, str) else framework
    plan = Plan(Settings(variants=["default"], **settings), load_arenas(arenas), [framework])
    keys = (trial.key for trial in plan.trials(framework))
    return sorted((key.item, key.profile, key.protocol, key.stream) for key in keys)


@pytest.mark.parametrize(
    ("framework", "protocols", "routes"),
    [
        ("agno", [], [("chat", False)]),
        ("agno", ["own"], [("responses", False)]),
        ("agno", ["own", "responses"], [("responses", False)]),
        ("strands", ["own", "chat"], [("chat", False), ("chat", True)]),
    ],
)
def test_own_is_the_declared_route_and_runs_once(framework, protocols, routes):
    trials = planned(framework, ["tool_use"], items=["tool-01"], protocols=protocols)
    assert [trial[2:] for trial in trials] == routes


def test_on_its_own_route_a_streamed_arena_streams_and_deepseek_is_on_chat():
    items = ["stream-text-end", "odd-reasoning"]
    trials = planned("agno", ["streaming", "odd_replies"], items=items, protocols=["own"])
    assert [trial[2:] for trial in trials] == [("chat", False), ("responses", True)]


def test_a_declaration_without_a_route_or_ids_still_plans(tmp_path):
    cures = [Cure("a setting", ["res-11"])]
    declaration = Declaration(title="Old", requirements=[], protocols=["messages"], hardened=cures)
    assert declaration.own_route == Route("messages", False)
    old = Framework("old", tmp_path, declaration, str(tmp_path))
    assert planned(old, ["resilience"], profiles=["cures"]) == [("res-11", "hardened", "messages", False)]


def test_cures_and_alternatives_run_alone_on_what_they_claim():
    trials = planned("pydantic_ai", ["resilience", "side_effects"], profiles=["cures"])
    assert sorted(trial[:2] for trial in trials) == [
        ("kill-after-effect", "hardened:at-most-once"),
        ("res-12", "hardened:bad-calls"),
    ]
    trials = planned("openai_agents", ["streaming"], profiles=["alternatives"], protocols=["own", "chat"])
    assert trials == [("stream-text-end", "custom_url", "chat", True)]


def test_a_profile_that_no_framework_has_is_refused():
    with pytest.raises(InputError, match="hardened:cut-reply"):
        planned("vanilla", ["tool_use"], profiles=["hardened:cut-replies"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('own = {protocol = "responses"}', "own must name"),
        ('alternatives.cures = {setting = "x"}', "cannot be named"),
        ('hardened = [{id = "a", setting = "x", cures = []}, {id = "a", setting = "y", cures = []}]', "two"),
    ],
)
def test_a_declaration_that_contradicts_itself_is_refused(lines, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.toml.decode(f'title = "T"\nrequirements = []\n{lines}', type=Declaration)


@pytest.mark.parametrize("name", built_in_names())
def test_each_declared_cure_and_alternative_is_one_that_the_adapter_asks_for(name):
    framework = load_framework(name)
    folder = framework.folder.with_name(name.removesuffix("_code"))
    source = "".join(path.read_text("utf-8") for path in folder.glob("*.py"))
    declaration = framework.declaration
    ids = {cure.id for cure in declaration.hardened}
    assert declaration.own
    assert [
        each for each in [*ids - {"at-most-once"}, *declaration.alternatives] if f'"{each}"' not in source
    ] == []
    assert ("at-most-once" in ids) == ("pause" in declaration.features)


def test_a_flag_is_stored_and_a_cure_alone_cures_only_its_own(tmp_path):
    options = ["--profile=shipped", "--profile=hardened:cut-reply"]
    done = run(tmp_path / "run", items=["odd-text-length", "net-429-once"], options=options)
    assert done.outcomes(profile="hardened:cut-reply") == {
        "odd-text-length": "passed",
        "net-429-once": "raised",
    }
    with read_run(done.folder) as stored:
        cut = [score for score in stored.scores() if score.item == "odd-text-length"]
        flags = {score.profile: stored.evidence(score)[1][-1].flag for score in cut}
    assert flags == {"shipped": "finish_reason=length", "hardened:cut-reply": None}


def test_an_external_program_may_give_a_flag_as_text():
    assert Result.from_json(b'{"status": "answered", "flag": "cut"}').flag == "cut"
    assert Result.from_json(b'{"status": "answered"}').flag is None
    with pytest.raises(TypeError, match="flag"):
        Result.from_json(b'{"status": "answered", "flag": true}')
