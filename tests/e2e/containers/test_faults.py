"""Each container fails in turn, in the middle of a run of over 1,000 trials."""

import re

import pytest
from support import figures, stored_trials, trials_of, wait_for

pytestmark = pytest.mark.docker

REPEATS = 67


def test_every_trial_is_recorded_once_and_none_is_blamed(stack, tmp_path):
    out, selection = tmp_path / "run", ["--framework=vanilla", "--arena=tool_use", f"--repeat={REPEATS}"]
    redis, gateway, worker = map(stack.container, ["redis", "gateway", "vanilla"])
    try:
        with stack.running(out, *selection) as process:
            for fault in (redis.restart, gateway.restart, worker.kill):
                enough = stored_trials(out) + 20
                wait_for(lambda enough=enough: stored_trials(out) >= enough)
                fault()
            output, _ = process.communicate(timeout=300)
    finally:
        worker.start()
    assert process.returncode == 0, output
    for cause in (
        "Redis",
        "The gateway at|cannot reach the gateway",
        "Its worker died|No worker took its job",
    ):
        assert re.search(f"interrupted.*({cause})", output), output

    undisturbed = stack.run(tmp_path / "undisturbed", "local").select(outcome="passed")
    expected = [trial | {"repeat": trial["repeat"] + n} for trial in undisturbed for n in range(REPEATS)]
    assert len(expected) >= 1000
    assert sorted(figures(trials_of(out))) == sorted(figures(expected))
    assert not stack.owned_by(process.pid)
    stack.wait_for_workers("vanilla", 1)
    streams = stack.redis("keys 'wirearena:vanilla:jobs:*'")
    assert [stack.redis(f"xlen {stream}") for stream in streams] == [["0"]]
