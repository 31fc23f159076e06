"""Both runtimes give the same results. `make parity` names every framework and every arena."""

import os

import pytest
from support.containers import FRAMEWORKS, manifest_of

from arena.arenas.builtin import built_in_names
from arena.frameworks import load_frameworks

pytestmark = pytest.mark.docker

NAMED = os.environ.get("WIREARENA_PARITY", "").split()
LOCAL_TOO = [name for name in built_in_names() if name != "egress"]
ARENAS = (
    LOCAL_TOO
    if NAMED
    else ["tool_use", "resilience", "invariants", "durable_state", "multi_agent", "conversation", "mcp"]
)
EXACT = ["variant", "arena", "item", "outcome", "answer", "llm_calls", "completion_tokens"]


def facts(trial):
    # Some frameworks run a batch's tools in threads, in any order.
    return [trial[name] for name in EXACT], sorted(map(str, trial["tool_runs"]))


@pytest.fixture(scope="module")
def runs(stack, tmp_path_factory):
    """One run of every framework for each runtime, so that their waits overlap."""
    return [
        stack.run(tmp_path_factory.mktemp(runtime), runtime, frameworks=NAMED or FRAMEWORKS, arenas=ARENAS)
        for runtime in ("local", "docker")
    ]


@pytest.mark.parametrize("framework", load_frameworks(NAMED or FRAMEWORKS), ids=lambda each: each.name)
def test_outcomes_calls_and_tokens_are_the_same(stack, runs, framework):
    local, docker = (run.select(framework=framework.name) for run in runs)
    assert any(trial["outcome"] == "passed" for trial in local)
    assert [*map(facts, docker)] == [*map(facts, local)]
    # A prompt that holds random ids or facts of the machine varies between any two runs.
    tolerance = 0.01 if framework.declaration.volatile else 0
    tokens = [[trial["prompt_tokens"] for trial in trials] for trials in (local, docker)]
    assert tokens[1] == pytest.approx(tokens[0], rel=tolerance, abs=0)

    here, there = (manifest_of(run.folder)["frameworks"][framework.name] for run in runs)
    if here["packages"]["python"] == there["packages"]["python"]:
        assert there["packages"] == here["packages"]
    assert there["footprint"]["packages"] == len(there["packages"]) - 1
    assert there["image"] == stack.docker.images.get(f"wirearena-{framework.name}").id
