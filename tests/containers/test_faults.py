"""Containers fail in the middle of a run of over 1,000 trials."""

import pytest
from containers.rig import stored_trials, wait_for
from support import figures, trials_of

pytestmark = pytest.mark.docker

REPEATS = 67


@pytest.fixture(scope="module")
def undisturbed(checkout, tmp_path_factory):
    run = checkout.run(tmp_path_factory.mktemp("undisturbed"), "local", f"--repeat={REPEATS}")
    assert len(run.select(outcome="passed")) == len(run.trials) >= 1000
    return figures(run.trials)


@pytest.mark.parametrize(
    ("service", "fault"), [("vanilla", "kill"), ("redis", "restart"), ("gateway", "restart")]
)
def test_every_trial_is_recorded_once_and_none_is_blamed(stack, tmp_path, undisturbed, service, fault):
    container = stack.container(service)
    selection = ["--framework=vanilla", "--arena=tool_use", f"--repeat={REPEATS}"]
    try:
        with stack.running(tmp_path, *selection) as process:
            wait_for(lambda: stored_trials(tmp_path) >= 50)
            getattr(container, fault)()
            output, _ = process.communicate(timeout=300)
    finally:
        container.start()
    assert process.returncode == 0, output
    assert "interrupted" in output
    assert figures(trials_of(tmp_path)) == undisturbed
    assert not stack.owned_by(process.pid)
    stack.wait_for_workers("vanilla", 1)
    streams = stack.redis("keys 'wirearena:vanilla:jobs:*'")
    assert [stack.redis(f"xlen {stream}") for stream in streams] == [["0"]]
