"""Runs on a Compose stack."""

import json
import os

import pytest
from support import figures, serving, trials_of, wait_for
from support.containers import FRAMEWORKS, arena_with_a_function, manifest_of

from arena.frameworks import load_framework

pytestmark = pytest.mark.docker

ONE_ITEM = ["--framework=vanilla", "--arena=tool_use", "--item=tool-01"]


def test_every_service_becomes_healthy(stack):
    for service in ["redis", "gateway", *FRAMEWORKS]:
        wait_for(lambda name=service: stack.container(name).health == "healthy")


def test_a_run_in_its_folder_uses_it_and_one_elsewhere_does_not(stack, tmp_path):
    here = stack.arena("run", *ONE_ITEM, "--out", tmp_path / "here")
    assert here.stdout.startswith(f"Runtime: docker (the stack {stack.folder.name}).")
    assert manifest_of(tmp_path / "here")["images"] == {
        role: stack.container(role).image.id for role in ("gateway", "redis")
    }
    assert stack.arena("run", *ONE_ITEM, cwd=tmp_path).stdout.startswith("Runtime: local.")


def test_unchanged_images_are_not_built_again(checkout):
    assert "Building" not in checkout.arena("images", "--framework=vanilla").stderr


@pytest.mark.parametrize(
    ("path", "stale"),
    [
        ("workers/arena_worker/frameworks/smolagents_code/requirements.lock", "smolagents_code worker"),
        ("workers/arena_worker/frameworks/smolagents/adapter.py", "smolagents_code worker"),
        ("gateway/arena_gateway/server/app.py", "gateway"),
    ],
)
def test_a_stale_stack_is_refused(stack, tmp_path, path, stale):
    file = stack.folder / path
    original = file.read_text()
    try:
        file.write_text(original + "# changed\n")
        selection = ["--framework=smolagents_code", "--arena=tool_use", f"--out={tmp_path}"]
        refusal = stack.arena("run", *selection, expect=2).stderr
    finally:
        file.write_text(original)
    assert f"The stack's {stale} was built from other locks or code" in refusal
    assert "docker compose up --build" in refusal
    assert not trials_of(tmp_path)


def test_two_runs_at_once_do_not_mix(stack, tmp_path):
    selections = {
        item: ["--arena=tool_use", f"--item={item}", "--repeat=150"] for item in ("tool-01", "tool-02")
    }
    with (
        stack.running(tmp_path / "tool-01", "--framework=vanilla", *selections["tool-01"]) as first,
        stack.running(tmp_path / "tool-02", "--framework=vanilla", *selections["tool-02"]) as second,
    ):
        first.communicate(), second.communicate()
    alone = stack.run(tmp_path / "alone", "local", items=selections)
    for item in selections:
        results = [(trial["outcome"], trial["answer"]) for trial in trials_of(tmp_path / item)]
        assert results == [("passed", alone.trial(item)["answer"])] * 150


def test_another_version_gets_its_own_worker_and_python_tools_run_on_the_host(stack, tmp_path):
    # The locked version, so that its packages are not installed again.
    repinned = f"smolagents@{load_framework('smolagents').version}"
    arenas = [arena_with_a_function(tmp_path)]
    run = stack.run(tmp_path / "run", "docker", frameworks=["vanilla", repinned], arenas=arenas)
    assert [trial["outcome"] for trial in run.trials] == ["passed"] * 2
    image = manifest_of(run.folder)["frameworks"]["smolagents"]["image"]
    assert image == stack.docker.images.get("wirearena-custom-smolagents").id
    assert image != stack.container("smolagents").image.id


def test_the_orchestrator_container_runs_python_tools_and_leaves_a_run_to_the_folders_owner(stack):
    selection = ["--framework=vanilla", f"--arena={arena_with_a_function(stack.folder).name}"]
    if os.getuid() == 0:
        os.chown(stack.folder, 1234, 1234)
    output = stack.compose("run", "--rm", "--no-deps", "-T", "orchestrator", "run", *selection)
    assert output.startswith("Runtime: docker (inside the stack).")
    [folder] = (stack.folder / "results/runs").iterdir()
    assert {path.stat().st_uid for path in [folder, *folder.iterdir()]} == {stack.folder.stat().st_uid}
    assert [trial["outcome"] for trial in trials_of(folder)] == ["passed"]


def test_live_mode_reaches_the_hosts_loopback_and_replays(stack, tmp_path):
    with serving() as upstream:
        options = ["--mode=live", f"--upstream={upstream}", "--model=gpt-4.1-mini"]
        live = stack.run(tmp_path / "live", "docker", *options, items=["tool-01"])
    replay = stack.run(
        tmp_path / "replay", "docker", "--mode=replay", f"--from={live.folder}", items=["tool-01"]
    )
    assert live.trial("tool-01")["llm_calls"] == 1
    assert figures(replay.trials) == figures(live.trials)


def test_several_gateways_and_workers_share_a_run(stack, tmp_path):
    def received(container):
        networks = stack.docker.api.stats(container.id, stream=False, one_shot=True)["networks"]
        return sum(network["rx_bytes"] for network in networks.values())

    try:
        stack.up("--scale=gateway=2", "--scale=vanilla=2", "gateway", "vanilla")
        containers = stack.containers("gateway") + stack.containers("vanilla")
        wait_for(lambda: all(each.health == "healthy" for each in stack.containers("gateway")))
        stack.wait_for_workers("vanilla", 2)
        before = [received(each) for each in containers]
        run = stack.run(tmp_path, "docker", "--repeat=10")
        growth = [received(each) - earlier for each, earlier in zip(containers, before, strict=True)]
    finally:
        stack.up("--scale=gateway=1", "--scale=vanilla=1", "gateway", "vanilla")
    assert len(run.select(outcome="passed")) == 150
    assert len(growth) == 4
    assert min(growth) > 50_000


def test_a_worker_outside_the_stacks_networks_needs_only_a_url(stack, tmp_path):
    url = stack.arena("invite", "vanilla").stdout.strip()
    resident = stack.container("vanilla")
    resident.stop()
    visitor = stack.docker.containers.run(
        "wirearena-vanilla", network_mode="host", environment={"WIREARENA_REDIS_URL": url}, detach=True
    )
    try:
        stack.wait_for_workers("vanilla", 1)
        run = stack.run(tmp_path, "docker")
    finally:
        visitor.stop()
        visitor.remove()
        resident.start()
    assert len(run.select(outcome="passed")) == 15
    # This engine's own workers have a digest, so the visitor did the work.
    assert manifest_of(tmp_path)["frameworks"]["vanilla"]["image"].startswith("sources:")


def test_rebuilding_with_compose_takes_in_a_change(stack, tmp_path):
    """Last, since it changes the checkout. Its images get new names, since other tests use the usual ones."""
    services = {name: {"image": f"wirearena-rebuilt-{name}"} for name in ("redis", "gateway", "vanilla")}
    (stack.folder / "compose.override.yaml").write_text(json.dumps({"services": services}))
    for path in ("workers/arena_worker/frameworks/vanilla/adapter.py", "gateway/arena_gateway/server/app.py"):
        with (stack.folder / path).open("a") as source:
            source.write("# changed\n")
    stack.up("--build", "vanilla")
    assert len(stack.run(tmp_path, "docker").select(outcome="passed")) == 15
    assert manifest_of(tmp_path)["frameworks"]["vanilla"]["image"] == stack.container("vanilla").image.id
